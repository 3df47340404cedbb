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

// proxy is another address for the server, which to a client is a server on the same database.
type proxy struct {
	address string
	kill    func()
	frozen  atomic.Bool
}

func newProxy(t *testing.T, target string) *proxy {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	alive, end := context.WithCancel(t.Context())
	p := &proxy{address: listener.Addr().String(), kill: func() { listener.Close(); end() }}
	t.Cleanup(p.kill)
	forward := func(source, sink net.Conn) {
		context.AfterFunc(alive, func() { source.Close() })
		chunk := make([]byte, 1<<16)
		for size, err := source.Read(chunk); err == nil; size, err = source.Read(chunk) {
			if !p.frozen.Load() {
				sink.Write(chunk[:size])
			}
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server := must(net.Dial("tcp", target))
			go forward(client, server)
			go forward(server, client)
		}
	}()
	return p
}

// throughProxies gives a client that would never finish if it waited between servers.
func throughProxies(t *testing.T, count int) (*cardhall.Client, []*proxy) {
	t.Parallel()
	target := os.Getenv("CARDHALL_SERVER")
	if target == "" {
		t.Skip("needs a server at CARDHALL_SERVER, which `make test` starts")
	}
	var proxies []*proxy
	var addresses []string
	for range count {
		proxies = append(proxies, newProxy(t, target))
		addresses = append(addresses, proxies[len(proxies)-1].address)
	}
	retry := cardhall.Retry{Patience: time.Hour, FirstDelay: time.Hour, LongestDelay: time.Hour, Silence: 3 * time.Second}
	client := must(cardhall.NewClient(cardhall.Config{Address: strings.Join(addresses, ", "), Retry: &retry}))
	t.Cleanup(func() { client.Close() })
	return client, proxies
}

func TestABotPlaysOnWhenServersAreKilledAndFrozen(t *testing.T) {
	client, proxies := throughProxies(t, 4)
	proxies[0].kill()
	request := seeded(cardhall.Player("a"), cardhall.BuiltIn("greedy"))
	token := must(client.Matches.CreateMatch(t.Context(), request)).Match.Seats[0].Token

	var turns, seen uint32
	breaksServers := func(ctx context.Context, turn *pb.Update) (*pb.LegalMove, error) {
		for _, event := range turn.Events {
			if seen++; event.Sequence != seen {
				t.Errorf("event %d came in place of %d", event.Sequence, seen)
			}
		}
		switch turns++; turns {
		case 1:
			proxies[1].kill()
		case 3:
			proxies[2].frozen.Store(true)
		}
		return firstMove(ctx, turn)
	}
	outcome := must(client.Play(t.Context(), breaksServers, token))
	if outcome.Status != pb.MatchStatus_MATCH_STATUS_FINISHED || client.Address() != proxies[3].address {
		t.Errorf("after %d turns the outcome is %v, from %s", turns, outcome, client.Address())
	}
}

func TestAQuietStreamStaysOnAServerThatIsWell(t *testing.T) {
	client, proxies := throughProxies(t, 2)
	// The table fills by itself, after longer than the client puts up with silence.
	request := &pb.QuickMatchRequest{GameId: game, Wait: durationpb.New(5 * time.Second)}
	seat := must(client.Matches.QuickMatch(t.Context(), request)).Seat
	must(client.Play(t.Context(), firstMove, seat.Token))
	if client.Address() != proxies[0].address {
		t.Errorf("the client left %s", proxies[0].address)
	}
}

func TestAllServersAreNamedWhenNoneAnswers(t *testing.T) {
	client, proxies := throughProxies(t, 2)
	proxies[0].kill()
	proxies[1].kill()
	_, err := client.GetMatch(t.Context(), "any")
	if err == nil || !strings.Contains(err.Error(), proxies[0].address+" or "+proxies[1].address) {
		t.Errorf("got %v", err)
	}
	if _, err := cardhall.NewClient(cardhall.Config{Address: " , "}); err == nil {
		t.Error("a list of no addresses was accepted")
	}
}
