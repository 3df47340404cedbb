"""Quick matches and rematches whose players reach different servers."""

from tests.service.test_quick_match import cancel, present, rated
from tests.service.test_rematches import offers, rematch
from tests.support.play import finished_match


async def test_a_surviving_server_merges_the_tables_of_one_that_has_gone(pair):
    a, b = pair
    older, newer = await rated(a.client, 1000), await rated(a.client, 1150)
    await a.stop()
    await pair.advance(31)
    assert (await present(b.client, newer)).match_id == older.match_id


async def test_a_rated_player_finds_another_servers_table_and_not_one_that_has_closed(deaf_pair):
    a, b = deaf_pair
    gone, waiting = await rated(a.client, 1000), await rated(a.client, 2000)
    for value in range(10):
        await rated(a.client, value, window=0, widening=0)
    assert (await rated(b.client, 2000)).match_id == waiting.match_id
    await cancel(a.client, gone)
    assert (await rated(b.client, 1000)).match_id != gone.match_id


async def test_a_rematch_offered_at_one_server_is_heard_at_another(deaf_pair):
    a, b = deaf_pair
    old = await finished_match(a.client)
    heard = offers(b.client, old.seats[0])
    assert not (await anext(heard)).match_id
    await rematch(a.client, old.seats[1])
    await deaf_pair.advance(1)
    assert (await anext(heard)).offered_by == 1
