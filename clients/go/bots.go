package cardhall

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"

	pb "cardhall.example/cardhall/cardhallv1"
	"google.golang.org/protobuf/proto"
)

// Bot chooses one of turn.LegalMoves. The turn holds the game, its options, and every event since
// the bot's last turn.
type Bot func(ctx context.Context, turn *pb.Update) (*pb.LegalMove, error)

// WithNumber narrows a move that has a range to one number. Any other answers with its lowest.
func WithNumber(move *pb.LegalMove, number int32) *pb.LegalMove {
	narrowed := proto.CloneOf(move)
	narrowed.Range = &pb.NumberRange{Lowest: &number, Highest: &number, Name: move.GetRange().GetName()}
	return narrowed
}

type descriptionsKey struct{}

// WithDescriptions gives descriptions to the turns of a bot that plays with the context.
func WithDescriptions(ctx context.Context) context.Context {
	return context.WithValue(ctx, descriptionsKey{}, true)
}

// Play has a bot play a seat to the end of its match. Any number may run at once. They share one
// stream, on which the moves that are ready together are sent together.
func (c *Client) Play(ctx context.Context, bot Bot, seatToken string) (*pb.Outcome, error) {
	if _, err := c.authorized(WithToken(ctx, seatToken)); err != nil {
		return nil, err // A token that cannot be encoded would break the stream for every seat.
	}
	options := &pb.WatchOptions{IncludeDescriptions: ctx.Value(descriptionsKey{}) != nil, TurnsOnly: true}
	for {
		// If a failover has lost events that the bot was given, it is told the match again.
		outcome, err := (&seat{bot: bot, watch: watchCommand(seatToken, options)}).play(ctx, c)
		if ReasonOf(err) != pb.ErrorReason_ERROR_REASON_BEYOND_END {
			return outcome, err
		}
	}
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
