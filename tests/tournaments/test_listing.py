"""A tournament's matches among the server's others."""

from tests.tournaments.organizer import first_move, organize


async def test_a_match_names_its_tournament_and_says_while_it_is_sealed(site):
    organizer = await (await organize(site, "ada", "greedy", deals=1, duplicate=True)).start()
    async with organizer.entered("ada"):
        [seat] = await organizer.seats_of("ada")
        await site.client.play(first_move, seat)
        await site.settle()

    async def shown():
        listed = [match async for match in site.client.list_matches()]
        got = await site.client.get_match(seat.match_id)
        return {(match.tournament_id, match.sealed) for match in (*listed, got)}

    assert await shown() == {(organizer.id, True)}
    await organizer.play("ada")
    assert await shown() == {(organizer.id, False)}
