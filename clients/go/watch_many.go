package cardhall

import (
	"context"
	"iter"
	"slices"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "cardhall.example/cardhall/cardhallv1"
)

const commandsInARequest = 1000

// WatchMany does as [Client.Watch] for many matches on one stream, until all of them are over.
func (c *Client) WatchMany(ctx context.Context, matches []string, options *pb.WatchOptions) iter.Seq2[*pb.Update, error] {
	return func(yield func(*pb.Update, error) bool) {
		watches := newWatches(c, matches, options)
		for reply, err := range Stream(ctx, c, watches.open, nil, watches.allOver) {
			if !yield(reply.GetUpdate(), err) || watches.allOver() {
				return
			}
		}
	}
}

// watches presents a Play stream as a stream of the replies that hold updates, so that Stream can
// resume it.
type watches struct {
	grpc.BidiStreamingClient[pb.PlayRequest, pb.PlayResponse]
	client  *Client
	byTag   map[uint32]*pb.PlayCommand_Watch // Those whose matches are not over.
	replies []*pb.PlayReply                  // Received, and not yet read.
}

func newWatches(c *Client, matches []string, options *pb.WatchOptions) *watches {
	w := &watches{client: c, byTag: map[uint32]*pb.PlayCommand_Watch{}}
	for index, match := range matches {
		w.byTag[uint32(index+1)] = watchCommand(match, options)
	}
	return w
}

func watchCommand(match string, options *pb.WatchOptions) *pb.PlayCommand_Watch {
	watch := &pb.PlayCommand_Watch{MatchId: match, Options: &pb.WatchOptions{}}
	if isToken(match) {
		watch.MatchId, watch.Token = "", strings.TrimSpace(match)
	}
	proto.Merge(watch.Options, options)
	return watch
}

func (w *watches) allOver() bool {
	return len(w.byTag) == 0
}

func (w *watches) open(
	ctx context.Context, _ *struct{}, options ...grpc.CallOption,
) (grpc.ServerStreamingClient[pb.PlayReply], error) {
	stream, err := w.client.Matches.Play(ctx, options...)
	if err != nil {
		return nil, err
	}
	var commands []*pb.PlayCommand
	for tag, watch := range w.byTag {
		commands = append(commands, &pb.PlayCommand{Tag: tag, Kind: &pb.PlayCommand_Watch_{Watch: proto.CloneOf(watch)}})
	}
	// In the background, since the server stops reading from a client that is not reading.
	go func() {
		for batch := range slices.Chunk(commands, commandsInARequest) {
			if stream.Send(&pb.PlayRequest{Commands: batch}) != nil {
				return // Recv says why.
			}
		}
		stream.CloseSend()
	}()
	w.BidiStreamingClient, w.replies = stream, nil
	return w, nil
}

func (w *watches) Recv() (*pb.PlayReply, error) {
	for {
		for len(w.replies) == 0 {
			response, err := w.BidiStreamingClient.Recv()
			if err != nil {
				return nil, err
			}
			w.replies = response.Replies
		}
		reply := w.replies[0]
		w.replies = w.replies[1:]
		if refusal := reply.GetRefusal(); refusal != nil {
			return nil, fromRefusal(refusal)
		}
		if watch, update := w.byTag[reply.Tag], reply.GetUpdate(); watch != nil && update != nil {
			resumeAfter(watch.Options, update)
			if update.Outcome != nil {
				delete(w.byTag, reply.Tag)
			}
			return reply, nil
		}
	}
}
