package cardhall_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"

	"cardhall.example/cardhall"
	pb "cardhall.example/cardhall/cardhallv1"
)

// traffic counts what a client sends.
type traffic struct{ calls, streams, moves, requestsWithMoves atomic.Int32 }

func (c *traffic) options() []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithUnaryInterceptor(func(ctx context.Context, method string, request, response any,
			conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
			c.calls.Add(1)
			return invoke(ctx, method, request, response, conn, options...)
		}),
		grpc.WithStreamInterceptor(func(ctx context.Context, description *grpc.StreamDesc, conn *grpc.ClientConn,
			method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
			c.streams.Add(1)
			stream, err := open(ctx, description, conn, method, options...)
			return countedStream{stream, c}, err
		}),
	}
}

type countedStream struct {
	grpc.ClientStream
	*traffic
}

func (s countedStream) SendMsg(message any) error {
	isOther := func(command *pb.PlayCommand) bool { return command.GetMove() == nil }
	if moves := slices.DeleteFunc(slices.Clone(message.(*pb.PlayRequest).Commands), isOther); len(moves) > 0 {
		s.moves.Add(int32(len(moves)))
		s.requestsWithMoves.Add(1)
	}
	return s.ClientStream.SendMsg(message)
}

func newSeats(t *testing.T, count int) (tokens []string) {
	client := connect(t, time.Minute)
	for range count {
		request := seeded(cardhall.Player("a"), cardhall.BuiltIn("greedy"))
		tokens = append(tokens, must(client.Matches.CreateMatch(t.Context(), request)).Match.Seats[0].Token)
	}
	return tokens
}

func TestSeatsShareOneStreamAndItsRequests(t *testing.T) {
	var sent traffic
	var turns atomic.Int32
	var playing sync.WaitGroup
	client := connect(t, time.Minute, sent.options()...)
	counting := func(ctx context.Context, turn *pb.Update) (*pb.LegalMove, error) {
		turns.Add(1)
		return firstMove(ctx, turn)
	}
	for _, token := range newSeats(t, 8) {
		playing.Go(func() { must(client.Play(t.Context(), counting, token)) })
	}
	playing.Wait()
	calls, streams, moves, requests := sent.calls.Load(), sent.streams.Load(), sent.moves.Load(), sent.requestsWithMoves.Load()
	if calls != 0 || streams != 1 || moves != turns.Load() || requests >= moves {
		t.Errorf("%d turns took %d calls, and %d moves in %d requests on %d streams", turns.Load(), calls, moves, requests, streams)
	}
}

func TestASeatThatThinksOrErrsHoldsUpNoOther(t *testing.T) {
	client, tokens := connect(t, time.Minute), newSeats(t, 3)
	slowAndWrong := func(ctx context.Context, _ *pb.Update) (*pb.LegalMove, error) {
		must(client.Play(ctx, firstMove, tokens[1]))
		return &pb.LegalMove{Index: new(uint32(999))}, nil
	}
	_, err := client.Play(t.Context(), slowAndWrong, tokens[0])
	if cardhall.ReasonOf(err) != pb.ErrorReason_ERROR_REASON_ILLEGAL_MOVE {
		t.Errorf("got %v", err)
	}
	must(client.Play(t.Context(), firstMove, tokens[2]))
}

func TestTurnsHaveDescriptionsOnRequest(t *testing.T) {
	client := connect(t, time.Minute)
	for wanted, ctx := range map[bool]context.Context{false: t.Context(), true: cardhall.WithDescriptions(t.Context())} {
		checking := func(ctx context.Context, turn *pb.Update) (*pb.LegalMove, error) {
			if (turn.View.Description != nil) != wanted {
				t.Errorf("the description is %v", turn.View.Description)
			}
			return firstMove(ctx, turn)
		}
		must(client.Play(ctx, checking, newSeats(t, 1)[0]))
	}
}

func TestARangeIsAnsweredWithANumber(t *testing.T) {
	ctx, client := t.Context(), connect(t, time.Minute)
	match := must(client.CreateMatch(ctx, "drill", cardhall.Player("a"), cardhall.BuiltIn("random"), cardhall.BuiltIn("random")))
	var bids []string
	bidding := func(_ context.Context, turn *pb.Update) (*pb.LegalMove, error) {
		for _, event := range turn.Events {
			if label := event.GetMoveMade().GetMove().GetDescription().GetLabel(); strings.HasPrefix(label, "bid") {
				bids = append(bids, label)
			}
		}
		if move := turn.LegalMoves[0]; move.Range != nil && len(bids) == 0 {
			return cardhall.WithNumber(move, 57), nil
		}
		return turn.LegalMoves[0], nil
	}
	must(client.Play(cardhall.WithDescriptions(ctx), bidding, match.Seats[0].Token))
	if !slices.Equal(bids, []string{"bid 57", "bid 4", "bid 4"}) {
		t.Errorf("the bids were %v", bids)
	}
}

func TestABotThatHasFallenBehindSkipsTheTurnsThatAreOver(t *testing.T) {
	client, token, asked := connect(t, time.Minute), newSeats(t, 1)[0], 0
	overtaken := func(ctx context.Context, turn *pb.Update) (*pb.LegalMove, error) {
		asked++
		must(client.Play(ctx, firstMove, token))
		return firstMove(ctx, turn)
	}
	must(client.Play(t.Context(), overtaken, token))
	if asked > 2 { // The outcome may still be on its way behind the last turn.
		t.Errorf("it was asked %d times", asked)
	}
}
