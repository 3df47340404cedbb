package cardhall

import (
	"context"
	"strings"

	pb "cardhall.example/cardhall/cardhallv1"
)

// StartPractice starts an unrated match between a ladder's entrant and built-in bots, and gives the
// entrant's seats. With no bots named, it plays the ladder's anchor.
func (c *Client) StartPractice(ctx context.Context, entrantToken string, bots ...string) ([]*pb.SeatAccess, error) {
	request := &pb.StartPracticeMatchRequest{Bots: bots}
	response, err := c.Tournaments.StartPracticeMatch(WithToken(ctx, entrantToken), request)
	return response.GetSeats(), err
}

// RatingHistory gives each rated version in a ladder, with its ratings over time. The ladder is
// named by its id, its owner's token or an entrant's.
func (c *Client) RatingHistory(ctx context.Context, ladder string) ([]*pb.RatedVersion, error) {
	request := &pb.ListRatingHistoryRequest{TournamentId: ladder}
	if strings.Contains(ladder, ".") {
		ctx, request.TournamentId = WithToken(ctx, ladder), ""
	}
	var versions []*pb.RatedVersion
	for {
		page, err := c.Tournaments.ListRatingHistory(ctx, request)
		if err != nil {
			return nil, err
		}
		versions = append(versions, page.Versions...)
		if request.PageToken = page.NextPageToken; request.PageToken == "" {
			return versions, nil
		}
	}
}
