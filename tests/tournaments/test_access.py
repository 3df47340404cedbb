"""Sealed deals, credentials and limits."""

from contextlib import aclosing

import pytest

from cardhall import v1
from tests.support.play import look, refused
from tests.tournaments.organizer import first_move, organize


async def ways_to_see_cards(client, match_id, token):
    """Each call that shows more of a match than one seat saw."""

    def call(method, request_type, **fields):
        return lambda: client.call(method, request_type(match_id=match_id, **fields), token)

    def stream(method, request):
        async def first():
            async with aclosing(client.stream(method, request, token)) as responses:
                return await anext(responses)

        return first

    position = client.logs.GetPosition, v1.GetPositionRequest
    return {
        "log": stream(client.logs.GetLog, v1.GetLogRequest(match_id=match_id)),
        "all cards": call(*position, vantage={"all_cards": True}),
        "seat 0": call(*position, vantage={"seat": 0}),
        "seat 1": call(*position, vantage={"seat": 1}),
        "fork": call(client.logs.ForkMatch, v1.ForkMatchRequest, move_number=0),
        "review": call(client.logs.ReviewMatch, v1.ReviewMatchRequest, from_move=10_000),
        "position": call(*position),
        "watch": stream(client.matches.WatchMatch, v1.WatchMatchRequest(match_id=match_id)),
        "incidents": call(client.logs.ListIncidents, v1.ListIncidentsRequest),
    }


@pytest.mark.slow
@pytest.mark.parametrize("holder", ["nobody", "owner", "admin", "seat"])
async def test_a_deal_is_sealed_until_all_of_its_matches_have_ended(site, holder):
    organizer = await (await organize(site, "ada", "greedy", deals=1, duplicate=True)).start()
    async with organizer.entered("ada"):
        [seat] = await organizer.seats_of("ada")
        await site.client.play(first_move, seat)
        await site.settle()
    await site.restart()
    admin = await site.key("admin") if holder == "admin" else None
    token = {"owner": organizer.token, "seat": seat.token}.get(holder, admin)
    ways = await ways_to_see_cards(site.client, seat.match_id, token)
    if holder == "nobody":
        with refused("UNAUTHENTICATED", "NO_CREDENTIALS"):
            await ways.pop("incidents")()
    own = {f"seat {seat.seat}", "position", "watch", "incidents"} if holder == "seat" else set()
    for name, way in ways.items():
        if name in own:
            await way()
        else:
            with refused("FAILED_PRECONDITION", "MATCH_SEALED"):
                await way()
    assert await organizer.logs() == []
    assert [log async for log in site.client.export_logs(token=admin)] == []
    assert [(it.sealed, it.deal) for it in await organizer.matches()] == [(True, 0)] * 2

    await organizer.play("ada")
    for way in ways.values():
        await way()
    assert [(it.sealed, it.deal) for it in await organizer.matches()] == [(False, 1)] * 2


async def test_nothing_public_tells_which_matches_share_a_deal(site):
    organizer = await organize(site, "ada", "greedy", deals=1, duplicate=True, seed=None)
    await organizer.start()
    async with organizer.entered("ada", capacity=2):
        seats = await organizer.seats_of("ada")
        one, other = [await site.client.get_match(seat) for seat in seats]
        with refused("FAILED_PRECONDITION", "MATCH_SEALED"):
            await look(site.client, one.match_id)
        await site.client.play(first_move, seats[0])
        again = await site.client.call(
            site.client.matches.Rematch, v1.RematchRequest(), seats[0].token
        )
        await site.client.play(first_move, seats[1])
    assert one.commitment != other.commitment
    assert one.match_id[:6] != other.match_id[:6]
    assert (one.origin, dict(one.labels)) == (v1.Origin(), {})
    [secret] = {log.header.secret.seed for log in await organizer.logs()}
    rematch = v1.Log.FromString((await site.store.load(again.match_id)).journal)
    assert rematch.header.secret.seed != secret


@pytest.mark.slow
async def test_only_a_chosen_seed_repeats_and_it_is_marked(site):
    async def dealt(seed):
        organizer = await (await organize(site, "ada", "greedy", deals=1, seed=seed)).start()
        await organizer.play("ada")
        [log] = await organizer.logs()
        assert log.header.origin.chosen_seed == (await organizer.get()).chosen_seed == bool(seed)
        return log.header.secret.seed

    assert await dealt("x") == await dealt("x") != await dealt(None) != await dealt(None)


async def test_only_the_owner_steers(site):
    owner, stranger = await site.key("create"), await site.key("create", "read")
    with refused("UNAUTHENTICATED", "NO_CREDENTIALS"):
        await organize(site)
    with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
        await organize(site, key=await site.key("read"))
    organizer = await organize(site, "ada", "bob", key=owner)
    rival = await organize(site, key=stranger)
    steering = ["RegisterEntrants", "ReissueEntrantToken", "ReplayForfeits", "ReportFault"]
    steering += ["ReportThinking"]
    steering += [f"{verb}Tournament" for verb in ("Start", "Pause", "Resume", "Cancel", "Delete")]
    for token in (stranger, rival.token, organizer.tokens["ada"]):
        for method in steering:
            with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
                await organizer.call(method, token)
    with refused("PERMISSION_DENIED", "NOT_ALLOWED", "an entrant token"):
        await site.client.play_tournament(first_move, organizer.token)
    await organizer.call("StartTournament", owner)
    await organizer.call("PauseTournament", await site.key("admin"))
    shown = await organizer.call("GetTournament", stranger)
    assert shown.tournament.status == v1.TOURNAMENT_STATUS_PAUSED


async def test_a_private_tournament_and_its_matches_are_hidden_from_strangers(site):
    owner, stranger = await site.key("create"), await site.key("read")
    organizer = await (await organize(site, "ada", "greedy", key=owner, private=True)).start()
    rival = await organize(site, key=owner)
    await organizer.play("ada")
    client, wanted = site.client, v1.MatchFilter(tournament_id=organizer.id)

    async def listed(token):
        page = await client.call(
            client.tournaments.ListTournaments, v1.ListTournamentsRequest(), token
        )
        return [tournament.tournament_id for tournament in page.tournaments]

    assert (await listed(owner), await listed(stranger)) == ([rival.id, organizer.id], [rival.id])
    for token in (stranger, rival.token):
        with refused("NOT_FOUND", "UNKNOWN_TOURNAMENT"):
            await organizer.call("GetTournament", token)
    assert len(await organizer.logs()) == 2
    assert [log async for log in client.export_logs(wanted, token=stranger)] == []
    for token, filter in [(rival.token, wanted), (organizer.token, None)]:
        with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
            await anext(client.export_logs(filter, token=token))
    with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
        await listed(rival.token)


async def test_an_entrant_is_shown_only_its_own_matches_page_by_page(site):
    organizer = await (await organize(site, "ada", "bob", "greedy")).start()
    async with organizer.entered("ada", capacity=9), organizer.entered("bob", capacity=9):
        everything = await organizer.matches()
        own, token = [], ""
        while True:
            fields = {"page_size": 3, "page_token": token}
            page = await organizer.call("ListTournamentMatches", organizer.tokens["bob"], **fields)
            own += page.matches
            if not (token := page.next_page_token):
                break
    assert (len(everything), len({it.match_id for it in own})) == (6, 4)
    assert not any(match.HasField("seat") for match in everything + own)
    assert all(1 in [place.entrant for place in match.places] for match in own)


async def test_a_reissued_token_voids_the_old_one_and_ends_its_stream(site):
    organizer = await organize(site, "ada", "greedy")
    old = organizer.tokens["ada"]
    async with organizer.entered("ada") as news:
        terms = {"entrant": 0, "request_id": "x" * 16}
        new, retried = [await organizer.call("ReissueEntrantToken", **terms) for _ in range(2)]
        with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
            await anext(news)
    assert new == retried
    for token in (old, new.entrant.token.replace(".0.", ".1.")):
        with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
            await organizer.call("GetTournament", token)
    await organizer.start()
    assert len(await site.client.play_tournament(first_move, new.entrant.token)) == 2


async def test_deleting_a_tournament_leaves_no_name_in_the_database(site):
    organizer = await (await organize(site, "Ada Lovelace", "greedy")).start()
    delete = (
        site.admin.tournaments.DeleteTournament,
        v1.DeleteTournamentRequest(tournament_id=organizer.id),
    )
    with refused("FAILED_PRECONDITION", "TOURNAMENT_NOT_OVER"):
        await site.admin.call(*delete)
    match_id, _ = await organizer.play("Ada Lovelace")
    await site.admin.call(*delete)
    with refused("NOT_FOUND", "UNKNOWN_TOURNAMENT"):
        await organizer.get()
    with refused("NOT_FOUND", "UNKNOWN_MATCH"):
        await site.client.get_match(match_id)
    assert not any(b"Lovelace" in path.read_bytes() for path in site.db.parent.glob("site.db*"))


async def test_a_tournament_too_large_is_refused_with_the_limit(site):
    limits = {"live_tournaments": 2, "tournament_entrants": 3, "tournament_matches": 9}
    await site.restart(limits=limits)
    with refused("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", "tournament_entrants"):
        await organize(site, *"abcd", deals=1)
    with refused("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", "12 matches"):
        await organize(site, *"abc", deals=4)
    with refused("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", "live_tournaments"):
        await organize(site)


async def test_dealing_waits_for_the_creators_limits_on_matches(site):
    await site.restart(limits={"live_matches": 2, "creations_per_minute": 4})
    organizer = await (await organize(site, "ada", "greedy", deals=5)).start()
    async with organizer.entered("ada", capacity=9):
        seats = await organizer.seats_of("ada")
        assert len(seats) == 2
        await site.client.play_many(first_move, seats)
        assert len(await organizer.matches()) == 3  # The tournament itself was the fourth.
        await site.advance(15)
        assert len(await organizer.matches()) == 4
