package cardhall

import (
	"context"
	"errors"
	"sync"

	pb "cardhall.example/cardhall/cardhallv1"
)

// Bot chooses one of turn.LegalMoves. The turn holds every event since the bot's last one.
type Bot func(ctx context.Context, turn *pb.Update) (*pb.LegalMove, error)

// Play has a bot play a seat to the end of its match. Any number may run at once.
func (c *Client) Play(ctx context.Context, bot Bot, seatToken string) (*pb.Outcome, error) {
	var events []*pb.Event
	var seats []*pb.Seat
	var unanswered uint32 // The lowest move number that the bot has not been asked for.
	for update, err := range c.Watch(ctx, seatToken, nil) {
		if err != nil || update.Outcome != nil {
			return update.GetOutcome(), err
		}
		if update.Seat == nil {
			return nil, errors.New("a bot needs a seat's token to play")
		}
		events = append(events, update.Events...)
		if len(update.Seats) > 0 {
			seats = update.Seats
		}
		if len(update.LegalMoves) == 0 || update.GetMoveNumber() < unanswered {
			continue
		}
		update.Events, update.Seats = events, seats
		events, seats, unanswered = nil, nil, update.GetMoveNumber()+1
		move, err := bot(ctx, update)
		if err != nil {
			return nil, err
		}
		if _, err := c.Submit(ctx, seatToken, update, move); err != nil && !overtaken(err) {
			return nil, err
		}
	}
	return nil, errEndedEarly
}

// overtaken reports whether the match went on without the move. An update then says how.
func overtaken(err error) bool {
	switch ReasonOf(err) {
	case pb.ErrorReason_ERROR_REASON_STALE_MOVE, pb.ErrorReason_ERROR_REASON_TIMED_OUT,
		pb.ErrorReason_ERROR_REASON_SEAT_FORFEITED, pb.ErrorReason_ERROR_REASON_MATCH_OVER:
		return true
	}
	return false
}

// PlayTournament has a bot play every match that an entrant is dealt, and returns the server's
// last word. The terms may be nil. With a Capacity above 1, the bot runs on several goroutines.
func (c *Client) PlayTournament(
	ctx context.Context, bot Bot, entrantToken string, terms *pb.EnterTournamentRequest,
) (*pb.EnterTournamentResponse, error) {
	var matches sync.WaitGroup
	defer matches.Wait()
	// One seat's failure ends the others, and comes out of the stream.
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	var playing sync.Map
	entered := Stream(WithToken(ctx, entrantToken), c, c.Tournaments.EnterTournament, terms, never)
	for news, err := range entered {
		if err != nil || news.Over {
			return news, err
		}
		for _, seat := range news.Seats {
			if _, already := playing.LoadOrStore(seat.Token, nil); already {
				continue
			}
			matches.Go(func() {
				defer playing.Delete(seat.Token)
				if _, err := c.Play(ctx, bot, seat.Token); err != nil {
					stop(err)
				}
			})
		}
	}
	return nil, errEndedEarly
}
