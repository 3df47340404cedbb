package cardhall

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "cardhall.example/cardhall/cardhallv1"
)

var errSilent = &Error{Code: codes.Unavailable, Message: "the server has fallen silent"}

// server is one of a client's addresses, and the calls that wait on it.
type server struct {
	address string
	conn    *grpc.ClientConn
	heard   atomic.Bool // Since the last check.
	calls   sync.Map    // From each one's context to the function that cancels it.

	playMutex sync.Mutex
	play      *playStream
}

// try runs one try of a call, which is ended if the server falls silent.
func (s *server) try(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s.calls.Store(ctx, cancel)
	defer s.calls.Delete(ctx)
	failure := call(context.WithValue(ctx, serverKey{}, s))
	if _, own := failure.(botError); failure != nil && !own && context.Cause(ctx) == errSilent {
		return errSilent
	}
	return failure
}

// watch checks for signs of life until the context ends. A stream may rightly be silent for hours,
// and gRPC for Go pings no more often than every ten seconds, so it takes a call to tell.
func (s *server) watch(ctx context.Context, silence time.Duration) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(silence / 2):
		}
		if !s.heard.Swap(false) && s.hasCalls() && !s.answers(ctx, silence/2) && !s.heard.Load() {
			for _, cancel := range s.calls.Range {
				cancel.(context.CancelCauseFunc)(errSilent)
			}
		}
	}
}

func (s *server) hasCalls() bool {
	for range s.calls.Range {
		return true
	}
	return false
}

// answers counts a refusal too. A broken connection ends its calls by itself.
func (s *server) answers(ctx context.Context, within time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	_, err := pb.NewGameServiceClient(s.conn).ListGames(ctx, &pb.ListGamesRequest{})
	return status.Code(err) != codes.DeadlineExceeded
}

type serverKey struct{}

// failoverConn is what the generated stubs call. It sends each call to the server in use.
type failoverConn struct{ client *Client }

func (f failoverConn) Invoke(ctx context.Context, method string, request, response any, options ...grpc.CallOption) error {
	return f.client.callWithRetries(ctx, method, request, response, options...)
}

func (f failoverConn) NewStream(
	ctx context.Context, description *grpc.StreamDesc, method string, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	chosen, ok := ctx.Value(serverKey{}).(*server)
	if !ok {
		chosen = f.client.current.Load()
	}
	return chosen.conn.NewStream(ctx, description, method, options...)
}
