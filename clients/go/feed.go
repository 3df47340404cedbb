package cardhall

import (
	"context"
	"iter"

	pb "cardhall.example/cardhall/cardhallv1"
)

// ReadFeed yields the API key's feed after a cursor, or with "" from its start, until it has
// caught up.
func (c *Client) ReadFeed(ctx context.Context, after string) iter.Seq2[*pb.FeedItem, error] {
	return func(yield func(*pb.FeedItem, error) bool) {
		page := &pb.ReadFeedResponse{Cursor: after}
		for !page.CaughtUp {
			var err error
			if page, err = c.Feeds.ReadFeed(ctx, &pb.ReadFeedRequest{After: page.Cursor}); err != nil {
				yield(nil, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

// WatchFeed yields the same, and then new items as they come. It never ends by itself.
func (c *Client) WatchFeed(ctx context.Context, after string) iter.Seq2[*pb.FeedItem, error] {
	return func(yield func(*pb.FeedItem, error) bool) {
		request := &pb.WatchFeedRequest{After: after}
		for response, err := range Stream(ctx, c, c.Feeds.WatchFeed, request, never) {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, item := range response.Items {
				if request.After = item.Cursor; !yield(item, nil) {
					return
				}
			}
		}
	}
}
