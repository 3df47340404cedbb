package cardhall

import (
	"context"
	"errors"

	"google.golang.org/protobuf/proto"

	pb "cardhall.example/cardhall/cardhallv1"
)

// seat is a bot's progress through one match, which outlasts any one stream.
type seat struct {
	bot    Bot
	watch  *pb.PlayCommand_Watch // Its options say where to resume.
	turns  turns
	answer *pb.SubmitMoveRequest // To the latest turn.
}

// play goes on to the match's end, on one stream after another.
func (s *seat) play(ctx context.Context, c *Client) (*pb.Outcome, error) {
	tries := attempts{client: c}
	for {
		var outcome *pb.Outcome
		failure := tries.next(ctx, func(try context.Context) (err error) {
			outcome, err = s.playOnOneStream(ctx, try, &tries)
			return err
		})
		if own, ok := failure.(botError); ok {
			return nil, own.error
		} else if failure == nil {
			return outcome, nil
		}
		if err := tries.waitAfter(ctx, failure); err != nil {
			return nil, err
		}
	}
}

// botError is not the server's doing, so it is never retried, whatever it looks like.
type botError struct{ error }

// The bot is given ctx, since it may go on thinking when the try has been given up.
func (s *seat) playOnOneStream(ctx, try context.Context, tries *attempts) (outcome *pb.Outcome, err error) {
	lane := tries.server.playStream().newLane()
	defer func() {
		if outcome == nil {
			lane.send(&pb.PlayCommand{Kind: &pb.PlayCommand_Unwatch_{Unwatch: &pb.PlayCommand_Unwatch{}}})
		}
		lane.close()
	}()
	lane.send(&pb.PlayCommand{Kind: &pb.PlayCommand_Watch_{Watch: proto.CloneOf(s.watch)}})
	var sent *pb.SubmitMoveRequest // On this stream.
	for {
		replies, err := lane.receive(try)
		if err != nil {
			if sent != nil {
				tries.answered() // The move was not refused.
			}
			return nil, err
		}
		for _, reply := range replies {
			s.turns.latest = max(s.turns.latest, reply.GetUpdate().GetMoveNumber())
		}
		for _, reply := range replies {
			if refusal := reply.GetRefusal(); refusal != nil && !cameTooLate(fromRefusal(refusal)) {
				return nil, fromRefusal(refusal)
			}
			update := reply.GetUpdate()
			if update == nil {
				continue
			}
			// Patience must run out if the same move is refused on every try.
			if !s.turns.wasGiven(update) {
				tries.answered()
			}
			if update.Outcome != nil {
				return update.Outcome, nil
			}
			if err := s.consider(ctx, update); err != nil {
				return nil, botError{err}
			}
			if sent != s.answer && s.turns.wasGiven(update) {
				sent = s.answer
				move := &pb.PlayCommand_Move{Token: s.watch.Token, Request: sent}
				lane.send(&pb.PlayCommand{Kind: &pb.PlayCommand_Move_{Move: move}})
			}
		}
	}
}

// consider asks the bot for its answer, if the update brings a new turn.
func (s *seat) consider(ctx context.Context, update *pb.Update) error {
	if update.Seat == nil {
		return errors.New("a bot needs a seat's token to play")
	}
	resumeAfter(s.watch.Options, update)
	turn := s.turns.after(update)
	if turn == nil {
		return nil
	}
	move, err := s.bot(ctx, turn)
	if err == nil {
		s.answer, err = moveRequest(update, move)
	}
	return err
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

// turns gathers one seat's updates into turns, and gives each turn once.
type turns struct {
	events []*pb.Event // Those that the bot has not seen, and likewise the seats.
	seats  []*pb.Seat
	game   *pb.Update // The latest update to name the game.
	next   uint32     // The lowest move number that the bot has not been asked for.
	latest uint32     // The highest to have arrived. A bot that has fallen behind skips to it.
}

// wasGiven reports whether the update asks for a move that the bot has been asked for.
func (t *turns) wasGiven(update *pb.Update) bool {
	return len(update.GetLegalMoves()) > 0 && update.GetMoveNumber() < t.next
}

// after gives nil unless the update brings a new turn, which it is then made into.
func (t *turns) after(update *pb.Update) *pb.Update {
	t.events = append(t.events, update.Events...)
	if len(update.Seats) > 0 {
		t.seats, t.game = update.Seats, update
	}
	if len(update.LegalMoves) == 0 || t.wasGiven(update) || update.GetMoveNumber() < t.latest {
		return nil
	}
	update.Events, update.Seats = t.events, t.seats
	update.GameId, update.RulesVersion, update.Options = t.game.GetGameId(), t.game.GetRulesVersion(), t.game.GetOptions()
	t.events, t.seats, t.next = nil, nil, update.GetMoveNumber()+1
	return update
}
