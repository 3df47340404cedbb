import pytest

from cardhall import v1
from cardhall.engine import GAME_IDS
from tests.support.play import SHORT
from tests.web.response_recorder import ResponseRecorder, VisibleCards, cards_in


@pytest.mark.parametrize("game", GAME_IDS)
def test_nothing_that_a_browser_receives_holds_a_hidden_card(visit, client, game):
    player, spectator = visit(), visit()
    recorders = {0: ResponseRecorder(player), None: ResponseRecorder(spectator)}
    match_id = player.set_up(game, ["You"] + 4 * ["Greedy bot"], **SHORT[game])
    spectator.go(f"#/match/{match_id}").page.wait_for_selector(".felt")
    assert player.move()
    player.page.reload()
    player.play_to_the_end()
    spectator.play_to_the_end()

    log = client.get_log(match_id)
    for seat, recorder in recorders.items():
        visible, messages = VisibleCards(log, seat), list(recorder.messages())
        assert [message for message in messages if visible.leaks(message)] == []
        updates = [it.update for it in messages if isinstance(it, v1.PlayReply)]
        assert any(update.HasField("outcome") for update in updates)
        assert any(map(cards_in, updates))

    # The check can fail: another seat's own view does not pass it.
    vantage = v1.Vantage(move_number=1, seat=1)
    request = v1.GetPositionRequest(match_id=match_id, vantage=vantage)
    assert VisibleCards(log, 0).leaks(client.call(client.logs.GetPosition, request))
