package cardhall

import (
	"context"
	"errors"
	"iter"
	"regexp"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "cardhall.example/cardhall/cardhallv1"
)

// Player seats a player, whose token comes back with the new match.
func Player(name string) *pb.Seating {
	return &pb.Seating{Occupant: &pb.Seating_Player{Player: &pb.Player{Name: name}}}
}

// BuiltIn seats one of the server's own bots.
func BuiltIn(name string) *pb.Seating {
	return &pb.Seating{Occupant: &pb.Seating_Bot{Bot: name}}
}

// Open leaves a seat for somebody to join.
func Open() *pb.Seating {
	return &pb.Seating{}
}

// CreateMatch creates a match with the default options. For more, use c.Matches.CreateMatch.
func (c *Client) CreateMatch(ctx context.Context, gameID string, seating ...*pb.Seating) (*pb.NewMatch, error) {
	response, err := c.Matches.CreateMatch(ctx, &pb.CreateMatchRequest{GameId: gameID, Seating: seating})
	return response.GetMatch(), err
}

// JoinMatch takes the lowest open seat.
func (c *Client) JoinMatch(ctx context.Context, match string, player *pb.Player) (*pb.SeatAccess, error) {
	ctx, id := locate(ctx, match)
	request := &pb.JoinMatchRequest{MatchId: id, Occupant: &pb.JoinMatchRequest_Player{Player: player}}
	response, err := c.Matches.JoinMatch(ctx, request)
	return response.GetSeat(), err
}

// GetMatch gets the public facts of a match.
func (c *Client) GetMatch(ctx context.Context, match string) (*pb.Match, error) {
	ctx, id := locate(ctx, match)
	response, err := c.Matches.GetMatch(ctx, &pb.GetMatchRequest{MatchId: id})
	return response.GetMatch(), err
}

// ListMatches yields matches, newest first, fetching pages as they are needed.
func (c *Client) ListMatches(ctx context.Context, filter *pb.MatchFilter) iter.Seq2[*pb.Match, error] {
	return c.ListMatchesBy(ctx, filter, pb.ListMatchesRequest_ORDER_UNSPECIFIED)
}

// ListMatchesBy does the same in another order.
func (c *Client) ListMatchesBy(
	ctx context.Context, filter *pb.MatchFilter, order pb.ListMatchesRequest_Order,
) iter.Seq2[*pb.Match, error] {
	return func(yield func(*pb.Match, error) bool) {
		request := &pb.ListMatchesRequest{Filter: filter, Order: order}
		for {
			page, err := c.Matches.ListMatches(ctx, request)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, match := range page.Matches {
				if !yield(match, nil) {
					return
				}
			}
			if request.PageToken = page.NextPageToken; request.PageToken == "" {
				return
			}
		}
	}
}

// Submit answers an update with one of its legal moves, or with any &pb.LegalMove{Move: move}.
func (c *Client) Submit(
	ctx context.Context, seatToken string, update *pb.Update, move *pb.LegalMove,
) (*pb.SubmitMoveResponse, error) {
	request, err := moveRequest(update, move)
	if err != nil {
		return nil, err
	}
	return c.Matches.SubmitMove(WithToken(ctx, seatToken), request)
}

func moveRequest(update *pb.Update, move *pb.LegalMove) (*pb.SubmitMoveRequest, error) {
	request := &pb.SubmitMoveRequest{MatchId: update.GetMatchId(), MoveNumber: new(update.GetMoveNumber())}
	switch {
	case move == nil:
		return nil, errors.New("the move is nil")
	case move.Index != nil:
		request.Choice = &pb.SubmitMoveRequest_Index{Index: *move.Index}
		if move.Range != nil {
			request.Number = move.Range.Lowest
		}
	default:
		request.Choice = &pb.SubmitMoveRequest_Move{Move: move.Move}
	}
	return request, nil
}

// Watch yields updates to the end of the match, with each event once. With nil options it
// begins at the first event.
func (c *Client) Watch(ctx context.Context, match string, options *pb.WatchOptions) iter.Seq2[*pb.Update, error] {
	return func(yield func(*pb.Update, error) bool) {
		ctx, id := locate(ctx, match)
		place := &pb.WatchOptions{}
		proto.Merge(place, options)
		request := &pb.WatchMatchRequest{MatchId: id, Options: place}
		for response, err := range Stream(ctx, c, c.Matches.WatchMatch, request, never) {
			update := response.GetUpdate()
			if err == nil && update == nil {
				continue
			}
			resumeAfter(place, update)
			if !yield(update, err) || update.GetOutcome() != nil {
				return
			}
		}
	}
}

// With the last event's time, the server can tell if a failover has lost that event.
func resumeAfter(options *pb.WatchOptions, update *pb.Update) {
	options.Start = &pb.WatchOptions_AfterSequence{AfterSequence: update.GetSequence()}
	if events := update.GetEvents(); len(events) > 0 {
		options.AfterTime = events[len(events)-1].Time
	}
}

var tokenPattern = regexp.MustCompile(`^(seat\.|owner\.|\w{16}-\w{16}$)`)

func isToken(match string) bool {
	return tokenPattern.MatchString(strings.TrimSpace(match))
}

// locate gives the context and the match id to send.
func locate(ctx context.Context, match string) (context.Context, string) {
	if isToken(match) {
		return WithToken(ctx, match), ""
	}
	return ctx, match
}
