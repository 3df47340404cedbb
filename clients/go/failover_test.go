package cardhall_test

import (
	"context"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"cardhall.example/cardhall"
	pb "cardhall.example/cardhall/cardhallv1"
)

// door is another address for the server, which to a client is a server on the same database.
type door struct {
	address string
	kill    func()
	frozen  atomic.Bool
}

func newDoor(t *testing.T, target string) *door {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	alive, end := context.WithCancel(t.Context())
	d := &door{address: listener.Addr().String(), kill: func() { listener.Close(); end() }}
	t.Cleanup(d.kill)
	pour := func(source, sink net.Conn) {
		context.AfterFunc(alive, func() { source.Close() })
		chunk := make([]byte, 1<<16)
		for size, err := source.Read(chunk); err == nil; size, err = source.Read(chunk) {
			if !d.frozen.Load() {
				sink.Write(chunk[:size])
			}
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server := must(net.Dial("tcp", target))
			go pour(client, server)
			go pour(server, client)
		}
	}()
	return d
}

// throughDoors gives a client that would never finish if it waited between servers.
func throughDoors(t *testing.T, count int) (*cardhall.Client, []*door) {
	t.Parallel()
	target := os.Getenv("CARDHALL_SERVER")
	if target == "" {
		t.Skip("needs a server at CARDHALL_SERVER, which `make test` starts")
	}
	var doors []*door
	var addresses []string
	for range count {
		doors = append(doors, newDoor(t, target))
		addresses = append(addresses, doors[len(doors)-1].address)
	}
	retry := cardhall.Retry{Patience: time.Hour, FirstDelay: time.Hour, LongestDelay: time.Hour, Silence: 3 * time.Second}
	client := must(cardhall.NewClient(cardhall.Config{Address: strings.Join(addresses, ", "), Retry: &retry}))
	t.Cleanup(func() { client.Close() })
	return client, doors
}

func TestABotPlaysOnWhenServersAreKilledAndFrozen(t *testing.T) {
	client, doors := throughDoors(t, 4)
	doors[0].kill()
	request := seeded(cardhall.Player("a"), cardhall.BuiltIn("greedy"))
	token := must(client.Matches.CreateMatch(t.Context(), request)).Match.Seats[0].Token

	var turns, seen uint32
	wrecker := func(ctx context.Context, turn *pb.Update) (*pb.LegalMove, error) {
		for _, event := range turn.Events {
			if seen++; event.Sequence != seen {
				t.Errorf("event %d came in place of %d", event.Sequence, seen)
			}
		}
		switch turns++; turns {
		case 1:
			doors[1].kill()
		case 3:
			doors[2].frozen.Store(true)
		}
		return firstMove(ctx, turn)
	}
	outcome := must(client.Play(t.Context(), wrecker, token))
	if outcome.Status != pb.MatchStatus_MATCH_STATUS_FINISHED || client.Address() != doors[3].address {
		t.Errorf("after %d turns the outcome is %v, from %s", turns, outcome, client.Address())
	}
}

func TestAQuietStreamStaysOnAServerThatIsWell(t *testing.T) {
	client, doors := throughDoors(t, 2)
	// The table fills by itself, after longer than the client puts up with silence.
	request := &pb.QuickMatchRequest{GameId: game, Wait: durationpb.New(5 * time.Second)}
	seat := must(client.Matches.QuickMatch(t.Context(), request)).Seat
	must(client.Play(t.Context(), firstMove, seat.Token))
	if client.Address() != doors[0].address {
		t.Errorf("the client left %s", doors[0].address)
	}
}

func TestAllServersAreNamedWhenNoneAnswers(t *testing.T) {
	client, doors := throughDoors(t, 2)
	doors[0].kill()
	doors[1].kill()
	_, err := client.GetMatch(t.Context(), "any")
	if err == nil || !strings.Contains(err.Error(), doors[0].address+" or "+doors[1].address) {
		t.Errorf("got %v", err)
	}
	if _, err := cardhall.NewClient(cardhall.Config{Address: " , "}); err == nil {
		t.Error("a list of no addresses was accepted")
	}
}
