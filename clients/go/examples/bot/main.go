package main

import (
	"context"
	"log"
	"math/rand/v2"

	"cardhall.example/cardhall"
	pb "cardhall.example/cardhall/cardhallv1"
)

// The server lists the legal moves, so a bot needs no rules. turn.View is what its seat can see.
func bot(_ context.Context, turn *pb.Update) (*pb.LegalMove, error) {
	return turn.LegalMoves[rand.N(len(turn.LegalMoves))], nil
}

func main() {
	terms := &pb.EnterTournamentRequest{Capacity: 16} // Matches at once, all on the clock: use 1 if your bot thinks.
	if err := cardhall.RunBot(context.Background(), bot, terms); err != nil {
		log.Fatal(err)
	}
}
