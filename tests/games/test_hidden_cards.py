"""A hand that was never shown stays hidden once the match is over."""

import secrets
import shutil
from functools import partial
from itertools import accumulate, count
from pathlib import Path

import pytest

from cardhall import v1
from cardhall.cli.own_server import own_server
from cardhall.client import CardhallError, Client, Player
from cardhall.engine import new_game
from cardhall.engine.registry import load_games, unregister_game
from cardhall.match.log import log_lines, read_logs, verify
from cardhall.match.position import Position
from cardhall.match.replay.loop import full_entry, redo
from cardhall.tournaments.api import TournamentService
from tests.games.sources import KUHN_POKER, ROOT, game_from
from tests.service.test_secrecy import every_method, first_answer
from tests.support.play import about, refused
from tests.support.servers import running_site
from tests.tournaments.organizer import organize
from tests.write_golden import PLUG_IN_GAMES

OPEN = v1.TableRules(open_cards=True)
BETTOR, FOLDER = 0, 1
GAME_ID = game_from(KUHN_POKER).id


@pytest.fixture
def kuhn(from_file):
    return from_file(KUHN_POKER)


async def folded(client, **settings):
    match = await client.create_match(GAME_ID, [Player(), Player()], **settings)
    for seat, index in ((BETTOR, 1), (FOLDER, 0)):
        move = v1.SubmitMoveRequest(move_number=seat, index=index)
        await client.call(client.matches.SubmitMove, move, match.seats[seat].token)
    return match


def seeds_that_differ_only_in_the_bettors_card():
    def hands(seed):
        state = new_game(GAME_ID, seats=2, seed=seed)
        return state.view(BETTOR).hand, state.view(FOLDER).hand

    bettors, folders = hands("0")
    others = (it for it in map(str, count()) if hands(it)[1] == folders and hands(it)[0] != bettors)
    return "0", next(others)


async def everything_sent(db, seed, rules, monkeypatch):
    """By who asked and what, each answer after the fold, as bytes."""
    monkeypatch.setattr(secrets, "randbelow", lambda limit: 1)  # The same tokens in both worlds.
    async with running_site(db, open_to_all=True) as site:
        client, sent = site.client, {}
        with monkeypatch.context() as patch:
            patch.setattr(secrets, "token_bytes", bytes)  # The same id in both worlds.
            match = await folded(client, seed=seed, table_rules=rules)
        named = {"match_id": match.match_id}
        holders = {
            "folder": match.seats[FOLDER].token,
            "host": match.owner_token,
            "guest": match.invitation_code,
            "stranger": None,
        }

        async def keep(label, answer):
            try:
                answer = (await answer).SerializeToString(deterministic=True)
            except CardhallError as error:
                answer = repr(error.args[:3]).encode()
            sent[label] = answer

        for who, token in holders.items():
            for name, vantage in {"all": {"all_cards": True}, "seat": {"seat": BETTOR}}.items():
                request = v1.GetPositionRequest(vantage={"move_number": 0, **vantage}, **named)
                await keep((who, name), client.call(client.logs.GetPosition, request, token))
            request = v1.ReviewMatchRequest(seat=BETTOR, **named)
            await keep((who, "review"), client.call(client.logs.ReviewMatch, request, token))
            request = v1.ForkMatchRequest(move_number=1, reseed=True, **named)
            await keep((who, "fork"), client.call(client.logs.ForkMatch, request, token))
            request = v1.ExportLogsRequest(omit_events=True)
            await keep((who, "bare"), anext(client.stream(client.logs.ExportLogs, request, token)))
            for method in every_method():
                await keep((who, method.name), first_answer(client, method, match.match_id, token))
        async for shown in site.admin.list_matches():  # A rematch has been opened too.
            for public in (shown.commitment.encode(), shown.digest.encode()):
                sent = {label: answer.replace(public, b"") for label, answer in sent.items()}
    return sent


async def leaks(rules, folder, monkeypatch):
    async with running_site(folder / "empty.db"):  # So that both worlds sign alike.
        pass
    first, second = [
        await everything_sent(
            shutil.copy(folder / "empty.db", folder / f"{seed}.db"), seed, rules, monkeypatch
        )
        for seed in seeds_that_differ_only_in_the_bettors_card()
    ]
    return {label for label in first if first[label] != second[label]}


@pytest.mark.slow
async def test_a_hand_that_was_not_shown_changes_no_byte(kuhn, tmp_path, monkeypatch):
    assert await leaks(None, tmp_path, monkeypatch) == set()


@pytest.mark.slow
async def test_open_cards_show_it(kuhn, tmp_path, monkeypatch):
    ways = {"all", "seat", "fork", "bare", "GetLog", "ExportLogs"}
    assert {("stranger", way) for way in ways} <= await leaks(OPEN, tmp_path, monkeypatch)


async def test_a_seat_replays_and_reviews_its_own_view(kuhn, site):
    client = site.client
    match = await folded(client)
    seat = match.seats[FOLDER]
    assert (await client.get_match(seat)).hides_cards
    request = about(v1.GetPositionRequest, seat, vantage={"move_number": 1, "seat": FOLDER})
    assert len((await client.call(client.logs.GetPosition, *request)).update.legal_moves) == 2
    review = await client.call(client.logs.ReviewMatch, *about(v1.ReviewMatchRequest, seat))
    assert [(it.seat, it.choice) for it in review.moves] == [(FOLDER, "fold")]


async def test_a_client_gets_the_log_of_its_new_match_with_its_key(kuhn, site):
    backend = site.connect(api_key=await site.key("create"))
    match = await folded(backend)
    assert verify(await backend.get_log(match)).move_number == 2
    with refused("PERMISSION_DENIED", "CARDS_HIDDEN"):
        await site.client.get_log(match)


async def test_a_fork_is_private_and_a_rematch_keeps_its_tables_rule(kuhn, site):
    backend = site.connect(api_key=await site.key("create"))
    for rules in (None, OPEN):
        match = await folded(backend, table_rules=rules)
        request = v1.ForkMatchRequest(match_id=match.match_id, move_number=1)
        fork = (await backend.call(backend.logs.ForkMatch, request)).match
        assert (await backend.get_match(fork)).private == (rules is None)
        rematch = await backend.call(backend.matches.Rematch, *about(v1.RematchRequest, match))
        assert (await backend.get_match(rematch.owner_token)).hides_cards == (rules is None)


async def test_an_import_opens_no_cards_but_whoever_has_the_file_may_fork_it(kuhn, site, tmp_path):
    match = await folded(site.client)
    file = "".join(log_lines(await site.admin.get_log(match.match_id))).encode()
    async with running_site(tmp_path / "elsewhere.db") as elsewhere:
        client = elsewhere.client
        opened = await client.call(client.logs.OpenLogFile, v1.OpenLogFileRequest(file=file))
        request = v1.ForkMatchRequest(log_id=opened.matches[0].log_id, move_number=1)
        fork = await client.get_match((await client.call(client.logs.ForkMatch, request)).match)
        assert (fork.origin.fork.match_id, fork.move_number) == (match.match_id, 1)
        assert fork.commitment == opened.matches[0].match.commitment
        request.match_id = match.match_id
        with refused("INVALID_ARGUMENT", "BAD_REQUEST", "log_id"):
            await client.call(client.logs.ForkMatch, request)

        await client.call(client.logs.ImportLogs, v1.ImportLogsRequest(file=file))
        with refused("PERMISSION_DENIED", "CARDS_HIDDEN"):
            await client.get_log(match.match_id)


async def test_matches_from_before_the_rule_hide_their_cards(site, request):
    for name in ("kuhn_poker", "euchre"):  # Workers verify an import, so they need the games.
        (game_id,) = load_games(ROOT / f"examples/games/example_games/{name}.py")
        request.addfinalizer(partial(unregister_game, game_id))
    upload = v1.ImportLogsRequest(file=PLUG_IN_GAMES.read_bytes())
    await site.admin.call(site.admin.logs.ImportLogs, upload)
    assert [it.header.format_version async for it in site.admin.export_logs()] == [2, 2]
    assert [it async for it in site.client.export_logs()] == []


@pytest.mark.slow
@pytest.mark.parametrize("rules", [None, OPEN], ids=["hidden", "open"])
async def test_a_tournaments_logs_and_luck_go_to_its_owner(kuhn, rules, tmp_path):
    settings = {"game_id": kuhn, "options": None, "table_rules": rules, "duplicate": False}
    async with running_site(tmp_path / "a.db", [TournamentService]) as site:
        organizer = await organize(site, "ada", "random", sprt={"adjusted": True}, **settings)
        await organizer.start()
        await organizer.play("ada")
        assert len(await organizer.logs()) == 2
        for token in (organizer.token, organizer.tokens["ada"], organizer.id):
            may_see = rules is OPEN or token == organizer.token
            (watched,) = [it async for it in site.client.watch_tournament(token)]
            credential = None if token == organizer.id else token
            request = v1.GetTournamentRequest(tournament_id=organizer.id)
            got = await site.client.call(site.client.tournaments.GetTournament, request, credential)
            assert got.tournament == watched
            assert {it.HasField("adjusted") for it in watched.standings} == {may_see}
            assert watched.sprt.HasField("llr") == may_see
        assert len([it async for it in site.client.export_logs()]) == 2 * (rules is OPEN)


@pytest.fixture
def served(kuhn, run, monkeypatch):
    with own_server("served.db") as server:
        monkeypatch.setenv("CARDHALL_SERVER", server.address)
        yield server


def test_commands_get_logs_from_a_local_database_and_otherwise_say_why_not(run, served):
    play = "play", GAME_ID, "--seats", "random,random", "--private", "--log"
    run(*play, "no.jsonl").fails(2, "--open-cards")
    assert run(*play, "open.jsonl", "--open-cards").code == 0
    assert run(*play, "admin.jsonl", "--db", "served.db").code == 0
    assert run("play", GAME_ID, "--seats", "random,random").code == 0
    assert run("export", "-o", "all.jsonl", "--db", "served.db", "--json").json["matches"] == 3

    refusal = run("export", "-o", "all.jsonl")
    assert (refusal.code, "Left out 1 log whose cards stay hidden" in refusal.err) == (1, True)
    assert run("play", "joker-poker", "--seats", "random,random").code == 0
    exported = run("export", "-o", "some.jsonl", "--json").json
    assert (exported["matches"], exported["hidden"]) == (1, 1)


def test_anybody_can_compare_a_file_with_the_servers_digest(run, served):
    run("play", GAME_ID, "--seats", "random,random", "--log", "a.jsonl", "--db", "served.db")
    assert run("verify", "a.jsonl", "--server", served.address).code == 0

    (log,) = read_logs("a.jsonl")
    log.header.timing.max_timeouts += 1
    forged = list(accumulate(log.entries, redo, initial=Position.opening(log.header)))
    log = v1.Log(header=log.header, entries=map(full_entry, forged[1:]))
    Path("forged.jsonl").write_text("".join(log_lines(log)))
    run("verify", "forged.jsonl", "--server", served.address).fails(1, "digest is not the server's")


@pytest.mark.parametrize("rules", [None, OPEN], ids=["hidden", "open"])
def test_join_tells_of_open_cards(run, served, rules):
    with Client(served.address) as client:
        match = client.create_match(GAME_ID, [None, "random"], table_rules=rules)
    joined = run("join", match.invitation_code, typed="resign\n")
    assert joined.err.startswith("This table has open cards") == (rules is OPEN)


async def test_a_quick_match_seats_nobody_at_open_cards_who_did_not_ask(kuhn, site):
    seats = [await site.client.quick_match(kuhn, table_rules=it) for it in (OPEN, None, OPEN)]
    assert seats[0].match_id == seats[2].match_id != seats[1].match_id


@pytest.mark.slow
def test_an_entrant_is_told_why_it_gets_no_logs(run, served):
    with Client(served.address) as client:
        service, settings = client.tournaments, {"game_id": GAME_ID, "deals": 1}
        made = client.call(service.CreateTournament, v1.CreateTournamentRequest(settings=settings))
        request = v1.RegisterEntrantsRequest(
            entrants=[{"name": "a"}, {"name": "b", "bot": "random"}]
        )
        entrant, _ = client.call(service.RegisterEntrants, request, made.owner_token).entrants
        client.call(service.StartTournament, v1.StartTournamentRequest(), made.owner_token)
        client.play_tournament(lambda turn: 0, entrant.token)
    shown = run("tournament", "--token", entrant.token, "--logs", "own.jsonl")
    assert (shown.code, "only its organiser has the logs" in shown.err) == (1, True)
