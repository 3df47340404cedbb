package cardhall

import (
	"cmp"
	"context"
	"iter"

	"google.golang.org/protobuf/proto"

	pb "cardhall.example/cardhall/cardhallv1"
)

// QuickMatch takes a seat at the next table of a game. With a rating, pass its token to
// [Client.WaitForStart].
func (c *Client) QuickMatch(ctx context.Context, request *pb.QuickMatchRequest) (*pb.SeatAccess, error) {
	response, err := c.Matches.QuickMatch(ctx, request)
	return response.GetSeat(), err
}

// WaitForStart gives the seat in which a quick match begins. A rated player may be moved while waiting.
func (c *Client) WaitForStart(ctx context.Context, seatToken string) (*pb.SeatAccess, error) {
	request := &pb.WatchQuickMatchRequest{}
	for response, err := range Stream(WithToken(ctx, seatToken), c, c.Matches.WatchQuickMatch, request, never) {
		if err != nil || response.Started {
			return response.GetSeat(), err
		}
	}
	return nil, errEndedEarly
}

// CancelQuickMatch stops waiting. It fails as MATCH_STARTED if the table has filled.
func (c *Client) CancelQuickMatch(ctx context.Context, seatToken string) error {
	_, err := c.Matches.CancelQuickMatch(WithToken(ctx, seatToken), &pb.CancelQuickMatchRequest{})
	return err
}

// Rematch offers a rematch, or accepts one. With a seat's token, the answer has the new seat.
func (c *Client) Rematch(ctx context.Context, match string) (*pb.RematchResponse, error) {
	ctx, id := locate(ctx, match)
	return c.Matches.Rematch(ctx, &pb.RematchRequest{MatchId: id})
}

// WatchRematch yields the rematch, once it is offered and whenever it changes, until it starts.
func (c *Client) WatchRematch(ctx context.Context, match string) iter.Seq2[*pb.RematchOffer, error] {
	return func(yield func(*pb.RematchOffer, error) bool) {
		ctx, id := locate(ctx, match)
		latest := &pb.RematchOffer{}
		for response, err := range Stream(ctx, c, c.Matches.WatchRematch, &pb.WatchRematchRequest{MatchId: id}, never) {
			offer := cmp.Or(response.GetOffer(), &pb.RematchOffer{})
			if err == nil && proto.Equal(offer, latest) {
				continue // A stream that resumes begins with the same again.
			}
			if latest = offer; !yield(offer, err) || offer.Started {
				return
			}
		}
	}
}

// GetSeatToken gives a seat's present token again, as for a second device. It is for whoever
// seated the player.
func (c *Client) GetSeatToken(ctx context.Context, match string, seat uint32) (*pb.SeatAccess, error) {
	ctx, id := locate(ctx, match)
	response, err := c.Matches.GetSeatToken(ctx, &pb.GetSeatTokenRequest{MatchId: id, Seat: &seat})
	return response.GetSeat(), err
}

// GetHint says what a built-in bot would play now, in a match whose table rules allow hints.
func (c *Client) GetHint(ctx context.Context, seatToken, bot string) (*pb.LegalMove, error) {
	response, err := c.Matches.GetHint(WithToken(ctx, seatToken), &pb.GetHintRequest{Bot: bot})
	if err == nil && response.Number != nil {
		return WithNumber(response.Move, *response.Number), nil
	}
	return response.GetMove(), err
}

// Resign forfeits the token's own seat.
func (c *Client) Resign(ctx context.Context, seatToken string) error {
	_, err := c.Matches.Resign(WithToken(ctx, seatToken), &pb.ResignRequest{})
	return err
}

// ForfeitSeat disqualifies a seat's player. It is for the match's owner.
func (c *Client) ForfeitSeat(ctx context.Context, match string, seat uint32) error {
	ctx, id := locate(ctx, match)
	_, err := c.Matches.ForfeitSeat(ctx, &pb.ForfeitSeatRequest{MatchId: id, Seat: &seat})
	return err
}
