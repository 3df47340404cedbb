"""Bots in all five languages play every game against each other, through a server's crash."""

import itertools
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from cardhall import v1
from cardhall.engine import GAME_IDS
from tests.clients.examples import LANGUAGES, example_bot
from tests.support.play import SHORT, timing
from tests.support.servers import cardhall

DEALS = 1
MATCHES = DEALS * len(LANGUAGES)  # Each deal is played once from each seat.


def open_tournament(client, game):
    settings = v1.TournamentSettings(
        game_id=game,
        seat_count=len(LANGUAGES),
        options={game.replace("-", "_"): SHORT[game]},
        deals=DEALS,
        duplicate=True,
        timing=timing(move_limit=200),
    )
    create = v1.CreateTournamentRequest(settings=settings, seed="five languages")
    created = client.call(client.tournaments.CreateTournament, create)
    register = v1.RegisterEntrantsRequest(entrants=[{"name": name} for name in LANGUAGES])
    entrants = client.call(client.tournaments.RegisterEntrants, register, created.owner_token)
    return created, entrants.entrants


def progress(client, created):
    watch, request = client.tournaments.WatchTournament, v1.WatchTournamentRequest()
    return (each.tournament for each in client.stream(watch, request, created.owner_token))


def test_five_languages_play_every_game_through_a_crash(server_process, tmp_path):
    commands = {language: example_bot(language) for language in LANGUAGES}
    server, logs = server_process, tmp_path / "logs.jsonl"
    with ThreadPoolExecutor() as threads, server.connect() as client, ExitStack() as running:
        tournaments, bots, turns = [], [], itertools.count()

        def crashing_bot(turn):
            """It plays for Python in one game, so the crash is sure to come in mid-match."""
            if next(turns) == 2 * MATCHES:
                server.kill()
                server.start()
            return 0

        for game in GAME_IDS:
            created, entrants = open_tournament(client, game)
            tournaments.append(created)
            for entrant in entrants:
                if (game, entrant.name) == (GAME_IDS[0], "python"):
                    crashing = threads.submit(
                        client.play_tournament, crashing_bot, entrant.token, capacity=MATCHES
                    )
                    continue
                env = {"CARDHALL_SERVER": server.address, "CARDHALL_TOKEN": entrant.token}
                bots.append(subprocess.Popen(commands[entrant.name], env={**os.environ, **env}))
                running.enter_context(bots[-1])
                running.callback(bots[-1].terminate)

        for created in tournaments:
            everybody = (now.standings for now in progress(client, created))
            next(standings for standings in everybody if all(it.connected for it in standings))
        for created in tournaments:
            start = v1.StartTournamentRequest()
            client.call(client.tournaments.StartTournament, start, created.owner_token)

        assert (len(crashing.result()), next(turns) > 2 * MATCHES) == (MATCHES, True)
        assert [bot.wait() for bot in bots] == [0] * len(bots)
        for created in tournaments:
            *_, final = progress(client, created)
            assert final.status == v1.TOURNAMENT_STATUS_FINISHED
            assert {it.name: it.matches for it in final.standings} == dict.fromkeys(
                LANGUAGES, MATCHES
            )
            assert not any(n for it in final.standings for _, n in it.faults.ListFields())
        ids = [match.match_id for match in client.list_matches()]
        causes = {
            entry.move.cause
            for log in client.export_logs()
            for entry in log.entries
            if entry.HasField("move")
        }

    assert causes == {v1.MoveMade.CAUSE_PLAYER}
    assert cardhall("export", *ids, "--server", server.address, "-o", logs).returncode == 0
    verified = cardhall("verify", logs)
    assert verified.returncode == 0, verified.stderr
    assert verified.stdout.count("is sound") == MATCHES * len(GAME_IDS)
