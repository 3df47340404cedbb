package cardhall_test

import (
	"os"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"cardhall.example/cardhall"
	pb "cardhall.example/cardhall/cardhallv1"
)

func check(err error) {
	must(0, err)
}

func TestHintsForfeitsRematchesAndTheFeed(t *testing.T) {
	ctx, client := t.Context(), connect(t, time.Minute, unreliable()...)
	cursor := ""
	for _, item := range all(client.ReadFeed(ctx, "")) {
		cursor = item.Cursor
	}
	request := seeded(cardhall.Player("a"), cardhall.Player("b"))
	request.TableRules = &pb.TableRules{Hints: true}
	match := must(client.Matches.CreateMatch(ctx, request)).Match
	if seat := must(client.GetSeatToken(ctx, match.OwnerToken, 1)); !proto.Equal(seat, match.Seats[1]) {
		t.Errorf("seat 1 is %v", seat)
	}
	toAct := must(client.GetMatch(ctx, match.MatchId)).GetSeatToAct()
	if must(client.GetHint(ctx, match.Seats[toAct].Token, "greedy")).Move == nil {
		t.Error("the hint has no move")
	}

	check(client.ForfeitSeat(ctx, match.OwnerToken, 0))
	for item, err := range client.WatchFeed(ctx, cursor) {
		if changed := must(item, err).Match; changed.MatchId == match.MatchId {
			if ranks := changed.Outcome.GetRanks(); !slices.Equal(ranks, []uint32{2, 1}) {
				t.Errorf("the feed gives the ranks %v", ranks)
			}
			break
		}
	}
	again := must(client.Rematch(ctx, match.Seats[1].Token)).Seat
	must(client.Rematch(ctx, match.Seats[0].Token))
	if offers := all(client.WatchRematch(ctx, match.MatchId)); offers[0].GetOfferedBy() != 1 {
		t.Errorf("the offers are %v", offers)
	}
	check(client.Resign(ctx, again.Token))
	endings := 0
	for _, update := range all(client.WatchMany(ctx, []string{match.MatchId, again.Token}, nil)) {
		if update.Outcome != nil {
			endings++
		}
	}
	if endings != 2 {
		t.Errorf("%d matches ended", endings)
	}
	for _, err := range client.WatchMany(ctx, []string{"absent"}, nil) {
		if cardhall.ReasonOf(err) != pb.ErrorReason_ERROR_REASON_UNKNOWN_MATCH {
			t.Errorf("got %v", err)
		}
	}
}

func TestAQuickMatchCanBeCancelledOrWaitedFor(t *testing.T) {
	ctx, client := t.Context(), connect(t, time.Minute, unreliable()...)
	request := &pb.QuickMatchRequest{GameId: game, Pool: "go", NoBots: true}
	check(client.CancelQuickMatch(ctx, must(client.QuickMatch(ctx, request)).Token))
	first := must(client.QuickMatch(ctx, request))
	if status := must(client.GetMatch(ctx, first.Token)).Status; status != pb.MatchStatus_MATCH_STATUS_WAITING {
		t.Errorf("alone at the table, the status is %v", status)
	}
	must(client.QuickMatch(ctx, request))
	if seat := must(client.WaitForStart(ctx, first.Token)); !proto.Equal(seat, first) {
		t.Errorf("the seat is %v, not %v", seat, first)
	}
}

func TestAPlugInGameTakesOptionsByName(t *testing.T) {
	ctx, client := t.Context(), connect(t, time.Minute)
	request := seeded(cardhall.Player("a"), cardhall.BuiltIn("random"), cardhall.BuiltIn("random"), cardhall.BuiltIn("random"))
	request.GameId, request.Options = "hearts", must(cardhall.Options(map[string]any{"target": 1, "passing": "nowhere"}))
	match := must(client.Matches.CreateMatch(ctx, request)).Match
	must(client.Play(ctx, firstMove, match.Seats[0].Token))
	if moves := must(client.GetMatch(ctx, match.MatchId)).GetMoveNumber(); moves != 52 {
		t.Errorf("one deal with no passing took %d moves", moves)
	}
	request.Options = must(cardhall.Options(map[string]any{"absent": true}))
	if _, err := client.Matches.CreateMatch(ctx, request); cardhall.ReasonOf(err) != pb.ErrorReason_ERROR_REASON_BAD_OPTION {
		t.Errorf("an unknown option gives %v", err)
	}
}

func TestALaddersEntrantPractisesAndReadsTheRatings(t *testing.T) {
	ctx, client, token := t.Context(), connect(t, time.Minute), os.Getenv("CARDHALL_TOKEN")
	seats := must(client.StartPractice(ctx, token, "random"))
	if outcome := must(client.Play(ctx, firstMove, seats[0].Token)); outcome.GetStatus() != pb.MatchStatus_MATCH_STATUS_FINISHED {
		t.Errorf("the practice ended as %v", outcome)
	}
	if versions := must(client.RatingHistory(ctx, token)); len(versions) != 2 || len(versions[0].History) == 0 {
		t.Errorf("the versions are %v", versions)
	}
}
