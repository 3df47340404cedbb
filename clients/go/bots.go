package cardhall

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"

	pb "cardhall.example/cardhall/cardhallv1"
	"google.golang.org/protobuf/proto"
)

// Bot chooses one of turn.LegalMoves. The turn holds the game, its options, and every event since
// the bot's last turn.
type Bot func(ctx context.Context, turn *pb.Update) (*pb.LegalMove, error)

// Play has a bot play a seat to the end of its match. Any number may run at once.
func (c *Client) Play(ctx context.Context, bot Bot, seatToken string) (*pb.Outcome, error) {
	for {
		// If a failover has lost events that the bot was given, it is told the match again.
		outcome, err := c.playFromStart(ctx, bot, seatToken)
		if ReasonOf(err) != pb.ErrorReason_ERROR_REASON_BEYOND_END {
			return outcome, err
		}
	}
}

func (c *Client) playFromStart(ctx context.Context, bot Bot, seatToken string) (*pb.Outcome, error) {
	var events []*pb.Event
	var seats []*pb.Seat
	var game *pb.Update   // The latest update to name the game.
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
			seats, game = update.Seats, update
		}
		if len(update.LegalMoves) == 0 || update.GetMoveNumber() < unanswered {
			continue
		}
		update.Events, update.Seats = events, seats
		update.GameId, update.RulesVersion, update.Options = game.GetGameId(), game.GetRulesVersion(), game.GetOptions()
		events, seats, unanswered = nil, nil, update.GetMoveNumber()+1
		move, err := bot(ctx, update)
		if err != nil {
			return nil, err
		}
		if _, err := c.Submit(ctx, seatToken, update, move); err != nil && !cameTooLate(err) {
			return nil, err
		}
	}
	return nil, errEndedEarly
}

// cameTooLate reports whether the match went on without the move. An update then says how.
func cameTooLate(err error) bool {
	switch ReasonOf(err) {
	case pb.ErrorReason_ERROR_REASON_STALE_MOVE, pb.ErrorReason_ERROR_REASON_TIMED_OUT,
		pb.ErrorReason_ERROR_REASON_SEAT_FORFEITED, pb.ErrorReason_ERROR_REASON_MATCH_OVER:
		return true
	}
	return false
}

// PlayTournament has a bot play every match that an entrant is dealt, and returns the server's
// last response. The terms may be nil. With a Capacity above 1, the bot runs on several goroutines.
func (c *Client) PlayTournament(
	ctx context.Context, bot Bot, entrantToken string, terms *pb.EnterTournamentRequest,
) (*pb.EnterTournamentResponse, error) {
	var matches sync.WaitGroup
	defer matches.Wait()
	// One seat's failure ends the others, and comes out of the stream.
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	var playing sync.Map
	var tokenFetches, handovers uint32
	request := &pb.EnterTournamentRequest{ProgramId: rand.Text()}
	proto.Merge(request, terms)
	entered := Stream(WithToken(ctx, entrantToken), c, c.Tournaments.EnterTournament, request, never)
	for response, err := range entered {
		if count := response.GetTokenFetches().GetCount(); count > tokenFetches {
			tokenFetches = count
			slog.Warn("the tournament's owner has obtained this entrant's token, which shows its cards")
		}
		if count := response.GetHandovers().GetCount(); count > handovers {
			handovers = count
			slog.Warn("another program with this entrant's token was sent its running matches; " +
				"unless that was an earlier run of this bot, somebody has seen its cards")
		}
		if err != nil || response.Over {
			return response, err
		}
		for _, seat := range response.Seats {
			if _, already := playing.LoadOrStore(seat.Token, nil); already {
				continue
			}
			matches.Go(func() {
				defer playing.Delete(seat.Token)
				// A tournament goes on without a match that was deleted, or lost in a failover.
				_, err := c.Play(ctx, bot, seat.Token)
				if err != nil && ReasonOf(err) != pb.ErrorReason_ERROR_REASON_UNKNOWN_MATCH {
					stop(err)
				}
			})
		}
	}
	return nil, errEndedEarly
}
