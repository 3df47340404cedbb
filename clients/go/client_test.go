package cardhall_test

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"iter"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"cardhall.example/cardhall"
	pb "cardhall.example/cardhall/cardhallv1"
)

const game = "joker-poker"

func connect(t *testing.T, firstContact time.Duration, options ...grpc.DialOption) *cardhall.Client {
	address := os.Getenv("CARDHALL_SERVER")
	if address == "" {
		t.Skip("needs a server at CARDHALL_SERVER, which `make test` starts")
	}
	retry := cardhall.Retry{Patience: time.Minute, FirstContact: firstContact, FirstDelay: 1, LongestDelay: 1}
	client := must(cardhall.NewClient(cardhall.Config{Address: address, APIKey: os.Getenv("CARDHALL_KEY"), Retry: &retry, DialOptions: options}))
	t.Cleanup(func() { client.Close() })
	return client
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func all[T any](items iter.Seq2[T, error]) (list []T) {
	for item, err := range items {
		list = append(list, must(item, err))
	}
	return list
}

func firstMove(_ context.Context, turn *pb.Update) (*pb.LegalMove, error) {
	return turn.LegalMoves[0], nil
}

func seeded(seating ...*pb.Seating) *pb.CreateMatchRequest {
	labels := map[string]string{"run": rand.Text()}
	return &pb.CreateMatchRequest{GameId: game, Seating: seating, Seed: new("go"), Labels: labels}
}

// unreliable loses every other answer after the server gave it, and ends a stream by losing its
// second message.
func unreliable() []grpc.DialOption {
	var calls atomic.Int32
	return []grpc.DialOption{
		grpc.WithChainUnaryInterceptor(func(ctx context.Context, method string, request, response any,
			conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
			err := invoke(ctx, method, request, response, conn, options...)
			if calls.Add(1)%2 == 1 {
				return status.Error(codes.Unavailable, "lost")
			}
			return err
		}),
		grpc.WithStreamInterceptor(func(ctx context.Context, description *grpc.StreamDesc, conn *grpc.ClientConn,
			method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
			stream, err := open(ctx, description, conn, method, options...)
			return &oneMessage{ClientStream: stream}, err
		}),
	}
}

type oneMessage struct {
	grpc.ClientStream
	read bool
}

func (s *oneMessage) RecvMsg(message any) error {
	err := s.ClientStream.RecvMsg(message)
	if s.read {
		return io.EOF
	}
	s.read = true
	return err
}

func TestLostAnswersAndBrokenStreamsRepeatNothing(t *testing.T) {
	ctx, client := t.Context(), connect(t, time.Minute, unreliable()...)
	request := seeded(cardhall.Open(), cardhall.BuiltIn("greedy"))
	match := must(client.Matches.CreateMatch(ctx, request)).Match
	seat := must(client.JoinMatch(ctx, match.InvitationCode, &pb.Player{Name: "guest"}))

	var seen uint32
	typed := func(_ context.Context, turn *pb.Update) (*pb.LegalMove, error) {
		for _, event := range turn.Events {
			if seen++; event.Sequence != seen {
				t.Errorf("event %d came in place of %d", event.Sequence, seen)
			}
		}
		if turn.GameId != game || turn.Options.GetJokerPoker() == nil {
			t.Errorf("a turn is for %q, with the options %v", turn.GameId, turn.Options)
		}
		return &pb.LegalMove{Move: turn.LegalMoves[0].Move}, nil
	}
	outcome := must(client.Play(ctx, typed, seat.Token))
	if seen == 0 || outcome.Status != pb.MatchStatus_MATCH_STATUS_FINISHED {
		t.Errorf("after %d events the outcome is %v", seen, outcome)
	}

	filter := &pb.MatchFilter{Labels: request.Labels}
	if stored := all(client.ListMatches(ctx, filter)); len(stored) != 1 || request.RequestId != "" {
		t.Errorf("%d matches were made, and the request's id is %q", len(stored), request.RequestId)
	}
	if name := must(client.GetMatch(ctx, match.MatchId)).Seats[0].Name; name != "guest" {
		t.Errorf("seat 0 is %q", name)
	}
	log, exported := must(client.GetLog(ctx, match.OwnerToken)), all(client.ExportLogs(ctx, filter))
	if len(exported) != 1 || !proto.Equal(log, exported[0]) || len(log.Entries) == 0 {
		t.Errorf("the log has %d entries, and differs from the %d exported", len(log.Entries), len(exported))
	}
}

func TestARefusalHasItsCodeReasonAndParameters(t *testing.T) {
	ctx, client := t.Context(), connect(t, time.Minute)
	match := must(client.CreateMatch(ctx, game, cardhall.Player("a"), cardhall.Player("b")))
	early := &pb.Update{MoveNumber: new(uint32(7))}
	_, err := client.Submit(ctx, match.Seats[0].Token, early, &pb.LegalMove{Index: new(uint32(0))})
	refusal, _ := errors.AsType[*cardhall.Error](err)
	if cardhall.ReasonOf(err) != pb.ErrorReason_ERROR_REASON_STALE_MOVE ||
		status.Code(err) != codes.Aborted || refusal.Parameters["move_number"] != "0" {
		t.Errorf("got %#v", err)
	}
}

func TestMistakesAreNamedAndNotRetried(t *testing.T) {
	ctx, client := t.Context(), connect(t, time.Minute)
	for match, reason := range map[string]pb.ErrorReason{
		"absent": pb.ErrorReason_ERROR_REASON_UNKNOWN_MATCH,
		"seat.…": pb.ErrorReason_ERROR_REASON_BAD_CREDENTIALS,
		"\xff":   pb.ErrorReason_ERROR_REASON_BAD_REQUEST,
	} {
		if _, err := client.GetLog(ctx, match); cardhall.ReasonOf(err) != reason {
			t.Errorf("%q: got %#v", match, err)
		}
	}
}

func TestPlayEndsWithTheBotsErrorOrTheContexts(t *testing.T) {
	client, enough := connect(t, time.Minute), errors.New("enough")
	request := seeded(cardhall.Player("a"), cardhall.BuiltIn("greedy"))
	token := must(client.Matches.CreateMatch(t.Context(), request)).Match.Seats[0].Token

	failing := func(context.Context, *pb.Update) (*pb.LegalMove, error) { return nil, enough }
	if _, err := client.Play(t.Context(), failing, token); err != enough {
		t.Errorf("a failing bot gave %v", err)
	}
	ctx, cancel := context.WithCancelCause(t.Context())
	cancelling := func(ctx context.Context, turn *pb.Update) (*pb.LegalMove, error) {
		cancel(enough)
		return firstMove(ctx, turn)
	}
	if _, err := client.Play(ctx, cancelling, token); err != enough {
		t.Errorf("a cancelled context gave %v", err)
	}
}

func TestABotsErrorEndsItsTournament(t *testing.T) {
	client, enough := connect(t, time.Minute), errors.New("enough")
	create := &pb.CreateTournamentRequest{Settings: &pb.TournamentSettings{GameId: game}, Seed: new("go")}
	asOwner := cardhall.WithToken(t.Context(), must(client.Tournaments.CreateTournament(t.Context(), create)).OwnerToken)
	field := []*pb.RegisterEntrantsRequest_Entrant{{Name: "ours"}, {Name: "theirs", Bot: "random"}}
	registered := must(client.Tournaments.RegisterEntrants(asOwner, &pb.RegisterEntrantsRequest{Entrants: field}))
	must(client.Tournaments.StartTournament(asOwner, &pb.StartTournamentRequest{}))

	failing := func(context.Context, *pb.Update) (*pb.LegalMove, error) { return nil, enough }
	if _, err := client.PlayTournament(t.Context(), failing, registered.Entrants[0].Token, nil); err != enough {
		t.Errorf("got %v", err)
	}
}

func TestAServerThatNeverAnswersIsGivenUpOnByName(t *testing.T) {
	down := func(context.Context, string, any, any, *grpc.ClientConn, grpc.UnaryInvoker, ...grpc.CallOption) error {
		return status.Error(codes.Unavailable, "refused")
	}
	client := connect(t, time.Millisecond, grpc.WithChainUnaryInterceptor(down))
	_, err := client.GetMatch(t.Context(), "any")
	if err == nil || !strings.Contains(err.Error(), "no answer from a server at "+os.Getenv("CARDHALL_SERVER")) {
		t.Errorf("got %v", err)
	}
}
