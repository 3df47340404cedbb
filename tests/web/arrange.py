"""Matches and tournaments that are set up through the API, which is quicker than clicking."""

from cardhall import v1
from tests.web.visitor import YOUR_TURN


def holding(*seats):
    """A script that gives a browser these seats."""
    return "".join(f"localStorage['cardhall.seat.{it.match_id}'] ??= '{it.token}';" for it in seats)


def seated(visit, seat, **options):
    """A browser that holds a seat whose turn it is."""
    player = visit(f"#/match/{seat.match_id}", script=holding(seat), **options)
    player.page.wait_for_selector(YOUR_TURN)
    return player


def play_until(client, seats, wanted, choose=lambda update: 0):
    """Move for these seats until one has a turn that is `wanted`. Gives the seat and its update."""
    by_number = {seat.seat: seat for seat in seats}
    for progress in client.watch(seats[0]):
        if progress.HasField("seat_to_act") and progress.seat_to_act in by_number:
            seat = by_number[progress.seat_to_act]
            update = next(client.watch(seat))
            if update.move_number > progress.move_number:
                continue
            if wanted(update):
                return seat, update
            client.submit(seat, update, choose(update))
    raise AssertionError("the match ended first")


def finished_match(client, game, seats=2, **options):
    match = client.create_match(game, seats * ["greedy"], options=options, seed="web")
    *_, _ = client.watch(match)
    return client.get_match(match)


def open_tournament(client, bots, **settings):
    """Its id, and a function that makes its owner's calls: command("StartTournament")."""
    service = client.tournaments
    settings = v1.TournamentSettings(**{"game_id": "joker-poker", "deals": 5, **settings})
    request = v1.CreateTournamentRequest(settings=settings, seed="web")
    made = client.call(service.CreateTournament, request)

    def command(call, **fields):
        request = getattr(v1, f"{call}Request")(**fields)
        return client.call(getattr(service, call), request, made.owner_token)

    command("RegisterEntrants", entrants=[{"name": it, "bot": bot} for it, bot in bots.items()])
    return made.tournament_id, command


def played_tournament(client, bots, **settings):
    """The finished tournament, and its owner's `command`."""
    tournament_id, command = open_tournament(client, bots, **settings)
    command("StartTournament")
    *_, ended = client.watch_tournament(tournament_id)
    return ended, command
