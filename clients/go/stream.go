package cardhall

import (
	"context"
	"io"
	"iter"

	"google.golang.org/grpc"
)

// Stream follows any streaming RPC, such as c.Matches.WatchLobby. If the stream breaks, or ends
// while finished is false, the request is sent again as it stands by then. An error is the last
// thing yielded.
func Stream[Request, Response any](
	ctx context.Context,
	c *Client,
	method func(context.Context, *Request, ...grpc.CallOption) (grpc.ServerStreamingClient[Response], error),
	request *Request,
	finished func() bool,
) iter.Seq2[*Response, error] {
	return func(yield func(*Response, error) bool) {
		tries := attempts{client: c}
		once := func(ctx context.Context) error {
			stream, err := method(ctx, request)
			for err == nil {
				var response *Response
				if response, err = stream.Recv(); err == nil {
					tries.answered()
					if !yield(response, nil) {
						return nil
					}
				}
			}
			if err != io.EOF {
				return err
			}
			if !finished() {
				return errEndedEarly
			}
			return nil
		}

		ctx, err := c.authorized(ctx)
		for err == nil {
			failure := tries.next(ctx, once)
			if failure == nil {
				return
			}
			err = tries.waitAfter(ctx, failure)
		}
		yield(nil, err)
	}
}

// never is for a stream whose reader leaves it at its last response.
func never() bool { return false }
