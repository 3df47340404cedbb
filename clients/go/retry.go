package cardhall

import (
	"context"
	"fmt"
	"math/rand/v2"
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
}

// DefaultRetry rides out a server's restart.
func DefaultRetry() Retry {
	return Retry{
		Patience:     2 * time.Minute,
		FirstContact: 2 * time.Second,
		FirstDelay:   50 * time.Millisecond,
		LongestDelay: 2 * time.Second,
		Timeout:      30 * time.Second,
	}
}

func (r Retry) oneTry(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.Timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, r.Timeout)
}

// After this long with no failure, delays start from the shortest again.
const calm = 10 * time.Second

// attempts are the tries of one call.
type attempts struct {
	client       *Client
	failingSince time.Time
	lastFailure  time.Time
	delay        time.Duration
}

func (a *attempts) answered() {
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
	if !err.Retryable() || a.client.conn.GetState() == connectivity.Shutdown {
		return err
	}
	if a.outOfPatience() {
		if err.Reason == "" {
			err.Message = fmt.Sprintf("no answer from a server at %s (%s)", a.client.address, err)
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

func (a *attempts) outOfPatience() bool {
	if a.failingSince.IsZero() {
		a.failingSince = time.Now()
	}
	patience := a.client.retry.Patience
	if !a.client.answered.Load() {
		patience = min(patience, a.client.retry.FirstContact)
	}
	return time.Since(a.failingSince) >= patience
}

func (a *attempts) nextDelay() time.Duration {
	if time.Since(a.lastFailure) > calm {
		a.delay = 0
	}
	a.lastFailure = time.Now()
	a.delay = min(max(a.client.retry.FirstDelay, 2*a.delay), a.client.retry.LongestDelay)
	return a.delay - rand.N(a.delay/2+1) // Or all clients would return at once.
}
