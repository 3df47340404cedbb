package cardhall

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"google.golang.org/grpc/connectivity"
)

// Retry says when to try a call again, and when to give up. Its zero value never tries again.
type Retry struct {
	Patience     time.Duration // How long to go on trying a server that has stopped answering.
	FirstContact time.Duration // The same for one that has never answered, as a wrong address won't.
	FirstDelay   time.Duration
	LongestDelay time.Duration
	Timeout      time.Duration // For each try of a call that is not a stream. Zero means none.
	Silence      time.Duration // How long one of several servers may give no sign of life. Zero means for ever.
}

// DefaultRetry rides out a server's restart.
func DefaultRetry() Retry {
	return Retry{
		Patience:     2 * time.Minute,
		FirstContact: 2 * time.Second,
		FirstDelay:   50 * time.Millisecond,
		LongestDelay: 2 * time.Second,
		Timeout:      30 * time.Second,
		Silence:      4 * time.Second,
	}
}

func (r Retry) oneTry(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.Timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, r.Timeout)
}

// After this long with no failure, delays start from the shortest again.
const delayResetAfter = 10 * time.Second

// attempts are the tries of one call.
type attempts struct {
	client       *Client
	failingSince time.Time
	server       *server // That of the latest try.
	lastFailures map[*server]time.Time
	delay        time.Duration
}

func (a *attempts) next(ctx context.Context, call func(context.Context) error) error {
	a.server = a.client.current.Load()
	return a.server.try(ctx, call)
}

func (a *attempts) answered() {
	a.server.heard.Store(true)
	a.client.answered.Store(true)
	a.failingSince = time.Time{}
}

// waitAfter waits for the next try, or returns the error if there is to be none.
func (a *attempts) waitAfter(ctx context.Context, failure error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	err := asError(failure)
	if err.Reason != "" {
		a.client.answered.Store(true)
	}
	if !err.Retryable() || a.server.conn.GetState() == connectivity.Shutdown {
		return err
	}
	if err.Reason != "WATCHER_TOO_SLOW" { // Which is no fault of the server's.
		a.client.leave(a.server)
	}
	a.noteFailure()
	if a.outOfPatience() {
		if err.Reason == "" {
			var addresses []string
			for _, each := range a.client.servers {
				addresses = append(addresses, each.address)
			}
			err.Message = fmt.Sprintf("no answer from a server at %s (%s)", strings.Join(addresses, " or "), err)
		}
		return err
	}
	select {
	case <-time.After(a.nextDelay()):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (a *attempts) noteFailure() {
	if a.lastFailures == nil {
		a.lastFailures = map[*server]time.Time{}
	}
	noRecentFailure := true
	for _, failure := range a.lastFailures {
		noRecentFailure = noRecentFailure && time.Since(failure) > delayResetAfter
	}
	if noRecentFailure {
		a.delay = 0
	}
	a.lastFailures[a.server] = time.Now()
}

func (a *attempts) outOfPatience() bool {
	if a.failingSince.IsZero() {
		a.failingSince = time.Now()
	}
	patience := a.client.retry.Patience
	if !a.client.answered.Load() && len(a.lastFailures) == len(a.client.servers) {
		patience = min(patience, a.client.retry.FirstContact)
	}
	return time.Since(a.failingSince) >= patience
}

func (a *attempts) nextDelay() time.Duration {
	a.delay = min(max(a.client.retry.FirstDelay, 2*a.delay), a.client.retry.LongestDelay)
	delay := a.delay - rand.N(a.delay/2+1) // Or all clients would return at once.
	// The delay is between two tries of one server, so another is tried at once.
	return max(0, delay-time.Since(a.lastFailures[a.client.current.Load()]))
}
