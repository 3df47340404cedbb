package main

import (
	"context"
	"fmt"
	"log"

	"cardhall.example/cardhall"
	pb "cardhall.example/cardhall/cardhallv1"
)

func firstMove(_ context.Context, turn *pb.Update) (*pb.LegalMove, error) {
	return turn.LegalMoves[0], nil
}

func main() {
	ctx := context.Background()
	client, err := cardhall.FromEnvironment()
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	match, err := client.CreateMatch(ctx, "joker-poker",
		cardhall.Player("My bot"), cardhall.BuiltIn("greedy"), cardhall.BuiltIn("random"))
	if err != nil {
		log.Fatal(err)
	}
	outcome, err := client.Play(ctx, firstMove, match.Seats[0].Token)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Match %s: my bot ranked %d of 3.\n", match.MatchId, outcome.Ranks[0])
}
