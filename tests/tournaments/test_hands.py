"""The owner has held every entrant's token, and still cannot see a hand unnoticed."""

from contextlib import aclosing

from cardhall import v1
from cardhall.tournaments.runner.own_matches import own_match
from tests.support.play import refused
from tests.tournaments.organizer import first_move, organize

BOT, OWNER = "the entrant's own bot", "the owner, looking in"


async def first_news(organizer, program_id):
    client = organizer.site.client
    request = v1.EnterTournamentRequest(program_id=program_id)
    stream = client.stream(client.tournaments.EnterTournament, request, organizer.tokens["ada"])
    async with aclosing(stream):
        return await anext(stream)


async def test_a_seat_is_listed_only_once_its_cards_are_out_of_play(site):
    organizer = await (await organize(site, "ada", "greedy", deals=1, duplicate=True)).start()

    async def have_seats():
        return [it.HasField("seat") for it in await organizer.matches(organizer.tokens["ada"])]

    async with organizer.entered("ada") as news:
        (seat,) = (await anext(news)).seats
        assert await have_seats() == [False]
        await site.client.play(first_move, seat)
        assert await have_seats() == [False, False]  # The second has the same cards.
    await organizer.play("ada")
    assert await have_seats() == [True, True]


def test_the_faults_of_a_sealed_match_are_counted_without_its_seat():
    places = [{"entrant": 0, "rank": 2, "errors": 2, "timeouts": 1}, {"entrant": 1, "rank": 1}]
    match = v1.TournamentMatch(status=v1.MATCH_STATUS_FINISHED, sealed=True, places=places)
    faults = own_match(None, match, 0, {1: "bob"})["faults"]
    assert faults == ["2 illegal moves", "1 timeout"]


async def test_owning_the_matches_gives_no_seat(site):
    key = await site.key("admin")
    organizer = await (await organize(site, "ada", "greedy", key=key)).start()
    async with organizer.entered("ada") as news:
        (seat,) = (await anext(news)).seats
        client, named = site.client, {"match_id": seat.match_id, "seat": seat.seat}
        for credential in (key, organizer.token, organizer.tokens["ada"]):
            for method, request in [
                (client.matches.GetSeatToken, v1.GetSeatTokenRequest(**named)),
                (client.matches.ReissueSeatToken, v1.ReissueSeatTokenRequest(**named)),
            ]:
                with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
                    await client.call(method, request, credential)


async def test_a_bot_that_comes_back_is_told_if_another_had_its_seats_meanwhile(site):
    organizer = await (await organize(site, "ada", "greedy")).start()
    async with organizer.entered("ada", program_id=BOT) as news:
        seats = (await anext(news)).seats
    await site.restart()
    again = await first_news(organizer, BOT)
    assert (again.seats, again.HasField("handovers")) == (seats, False)

    await first_news(organizer, OWNER)
    await site.restart()
    again = await first_news(organizer, BOT)
    assert (again.seats, again.handovers.count) == (seats, 2)
    listed = await organizer.call("ListTournamentMatches", organizer.tokens["ada"])
    assert listed.handovers == again.handovers


async def test_a_client_warns_if_another_program_was_there_first(site, caplog):
    organizer = await (await organize(site, "ada", "greedy")).start()
    async with organizer.entered("ada", program_id=OWNER):
        pass
    await organizer.play("ada")
    assert caplog.text.count("another program with this entrant's token") == 1


async def test_changing_programs_between_matches_is_no_handover(site):
    organizer = await organize(site, "ada", "greedy")
    for program_id in (BOT, OWNER, "", BOT):
        assert not (await first_news(organizer, program_id)).HasField("handovers")
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", "program_id"):
        await first_news(organizer, "short")
