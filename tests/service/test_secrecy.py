"""Two worlds differ only in cards that a viewer cannot see. Every byte sent to it must agree."""

import random
from contextlib import aclosing
from dataclasses import dataclass

import pytest
from google.protobuf import descriptor_pool
from google.protobuf.empty_pb2 import Empty

from cardhall import v1
from cardhall.client import CardhallError, Player
from cardhall.engine import GAME_IDS, CardsMoved, Chance, IllegalMove, Move, Zone, get_game
from cardhall.engine.moves.notation import Takes
from cardhall.engine.protobuf import codec_for
from cardhall.match import position, referee
from cardhall.match.refusals import Refusal
from cardhall.match.updates.encoding import ALL_CARDS
from cardhall.service.api.matches import finding
from cardhall.service.runtime import watcher as watcher_module
from tests.games.conftest import from_file  # noqa: F401
from tests.games.sources import example
from tests.support.builds import pure_only
from tests.support.servers import running_site

SEATS = 3
STUBS = {"Game": "games", "Match": "matches", "Log": "logs", "Feed": "feeds", "Admin": "admin"}
OPTIONS = {"junipoak": {"shamrock": True}, "five-crowns-junior": {"max_laps": 6}}


class Stacked(Chance):
    """Chance that remembers what it gave, and can be told what to give."""

    def __init__(self, seed, given=()):
        super().__init__(seed)
        self.given = dict(given)

    def shuffled(self, cards, label):
        return self.given.setdefault(label, super().shuffled(cards, label)).copy()

    def roll(self, sides, label):
        return self.given.setdefault(label, super().roll(sides, label))


def at_a_real_table(event, viewer):
    """What the viewer's eyes would take in. This is the test's own reading, not the engine's."""
    if isinstance(event, CardsMoved):
        source, target = event.source, event.target
        laid_face_up = target.zone in (Zone.DISCARD_PILE, Zone.SHOWN, Zone.FACE_UP)
        picked_up = target.zone is Zone.HAND and source.zone is Zone.DISCARD_PILE
        own = target.zone is Zone.HAND and target.seat == viewer
        facing_us = target.zone is Zone.FACING_OUT and viewer not in (None, target.seat)
        is_seen = laid_face_up or picked_up or own or facing_us
        return source, target, event.cards if is_seen else event.count
    name = type(event).__name__
    return event if name in ("CardCut", "WildTurned", "DieRolled", "Showdown", "Told") else name


@dataclass
class Worlds:
    """The same moves under two sources of chance, which look alike to the viewer."""

    game_id: str
    viewer: int | None
    length: int

    def __post_init__(self):
        self.game = get_game(self.game_id)
        self.options = OPTIONS.get(self.game_id, {})
        self.rng = random.Random(f"{self.game_id} {self.viewer} {self.length}")
        self.first = Stacked(self.rng.randbytes(32))
        self.moves, self.state = [], self._start(self.first, [])
        # Stop on the viewer's own turn if it has one, and always short of the end.
        while len(self.moves) < self.length or self.viewer not in (None, self.state.turn):
            move, after = self.rng.choice(self.state.legal_moves()), self.state.clone()
            after.apply(move)
            if after.is_over:
                break
            self.moves.append(move)
            self.state = after
        self.second = self._disturbed()

    def _start(self, chance, events):
        return self.game.start(SEATS, self.game.resolve_options(self.options), chance, events)

    def _play(self, chance):
        events, turns = [], []
        state = self._start(chance, events)
        for move in self.moves:
            state.apply(move, events)
            turns.append(state.turn)
        return state, turns, [at_a_real_table(event, self.viewer) for event in events]

    def _disturbed(self):
        """Swap cards at random, keeping each swap that the viewer could not have noticed."""
        _, *seen = self._play(self.first)
        seed, given = self.rng.randbytes(32), self.first.given
        shuffles = [label for label in given if "cut" not in label and "roll" not in label]
        for _ in range(400):
            label = self.rng.choice(shuffles)
            order = given[label].copy()
            one, other = self.rng.randrange(len(order)), self.rng.randrange(len(order))
            order[one], order[other] = order[other], order[one]
            try:
                state, *seen_now = self._play(Stacked(seed, {**given, label: order}))
            except IllegalMove:
                continue
            if seen_now == seen:
                given, self.second_state = {**given, label: order}, state
        return Stacked(seed, given)

    def probes(self):
        """Moves that are illegal for the viewer, to draw out every kind of refusal."""
        notation, rng = self.game.notation, random.Random(0)
        cards = [*notation.cards.values(), *self.state.view(self.viewer).hand * 5]
        moves = []
        for kind, takes in notation.kinds.items():
            sizes = {Takes.CARD: [1] * 15, Takes.CARDS: [1, 2, 3] * 10}.get(takes, [0])
            form = notation.forms[kind]
            number, choice = int(form.has_number), (*form.choices, "")[0]
            moves += [Move(kind, tuple(rng.sample(cards, size)), number, choice) for size in sizes]
        legal = self.state.legal_moves() if self.viewer == self.state.turn else ()
        return [move for move in moves if move not in legal]


def every_method():
    """A new RPC joins by itself. Those that may end the match, and so show its cards, go last."""
    services = [
        descriptor_pool.Default().FindServiceByName(f"cardhall.v1.{name}Service") for name in STUBS
    ]
    methods = [it for service in services for it in service.methods if not it.client_streaming]
    return sorted(methods, key=lambda it: it.name in ("Resign", "AbortMatch", "DeleteMatch"))


async def first_answer(client, method, match_id, token):
    """To a request that names the match if it can, and says nothing else."""
    request = getattr(v1, method.input_type.name)()
    if hasattr(request, "match_id"):
        request.match_id = match_id
    stub = getattr(client, STUBS[method.containing_service.name.removesuffix("Service")])
    if not method.server_streaming:
        return await client.call(getattr(stub, method.name), request, token)
    async with aclosing(client.stream(getattr(stub, method.name), request, token)) as answers:
        return await anext(answers, Empty())


async def everything_sent(worlds, name, folder, monkeypatch):
    """Each answer and update that the viewer gets in one of the worlds, as bytes."""
    monkeypatch.setattr(position, "chance_from", lambda secret: getattr(worlds, name))
    codec, viewer, sent = codec_for(worlds.game), worlds.viewer, []
    async with running_site(folder / f"{name}.db", open_to_all=True) as site:
        client, owner = site.client, site.connect(api_key=await site.key("create"))
        players = [Player(player_id="own" if seat == viewer else name) for seat in range(SEATS)]
        match = await owner.create_match(
            worlds.game_id, players, options=worlds.options, table_rules=v1.TableRules(hints=True)
        )
        token = None if viewer is None else match.seats[viewer].token
        named = {"match_id": match.match_id}

        async def keep(label, answer):
            try:
                answer = (await answer).SerializeToString(deterministic=True)
            except CardhallError as error:
                answer = repr((*error.args[:3], sorted(error.parameters.items()))).encode()
            sent.append((label, answer))

        async def ask(method, request, token=token):
            await keep(type(request).__name__, client.call(method, request, token))

        live = client.watch(token or match.match_id, after=None)
        update = await anext(live)
        for move in worlds.moves:
            await client.submit(match.seats[update.seat_to_act], update, codec.encode_move(move))
            update = await anext(live)
            sent.append(("live update", update.SerializeToString()))
        for options in ({}, {"each_move": True}, {"each_move": True, "include_descriptions": True}):
            async with aclosing(client.watch(token or match.match_id, **options)) as late:
                async for caught_up in late:
                    sent.append(("late update", caught_up.SerializeToString()))
                    if caught_up.sequence == update.sequence:
                        break
        stream = client.matches.Play([v1.PlayRequest(commands=[{"attach": {"token": token}}])])
        await keep("Play", stream.read())
        command = {"tag": 1, "watch": {"match_id": match.match_id, "token": token}}
        await keep("Play watch", client.matches.Play([v1.PlayRequest(commands=[command])]).read())

        now = len(worlds.moves)
        choices = [{"move": codec.encode_move(move)} for move in worlds.probes()] + [{"index": 999}]
        choices += [{"index": index, "number": -1} for index in range(4)]
        for choice in choices:
            await ask(
                client.matches.SubmitMove, v1.SubmitMoveRequest(move_number=now, **choice, **named)
            )
        for number in range(max(0, now - 6), now):
            for index in range(4):
                await ask(
                    client.matches.SubmitMove,
                    v1.SubmitMoveRequest(move_number=number, index=index, **named),
                )
        for vantage in [
            {},
            {"move_number": now // 2},
            {"all_cards": True},
            *({"seat": n} for n in range(SEATS)),
        ]:
            await ask(client.logs.GetPosition, v1.GetPositionRequest(vantage=vantage, **named))
        await ask(client.matches.GetMatch, v1.GetMatchRequest(**named))
        await ask(client.matches.ListMatches, v1.ListMatchesRequest(), token=None)
        await ask(client.logs.ForkMatch, v1.ForkMatchRequest(move_number=0, **named))
        await keep("GetLog", client.get_log(token or match.match_id))
        await ask(client.logs.ReviewMatch, v1.ReviewMatchRequest(**named))
        results = client.stream(client.logs.ExportResults, v1.ExportResultsRequest())
        sent += [("results", page.SerializeToString()) async for page in results]
        sent += [("export", log.SerializeToString()) async for log in client.export_logs()]
        for bot in ("greedy", "random", "search:8"):
            await ask(client.matches.GetHint, v1.GetHintRequest(bot=bot, **named))
        (item,) = (await owner.call(owner.feeds.ReadFeed, v1.ReadFeedRequest())).items
        for seat in item.match.seats:
            seat.player_id = ""  # The owner gave these.
        sent.append(("feed", item.match.SerializeToString(deterministic=True)))

        commitment = (await client.get_match(match)).commitment
        stream.cancel()
        await live.aclose()
        for method in every_method():
            await keep(method.name, first_answer(client, method, match.match_id, token))
    for public in (match.match_id, commitment):
        sent = [(label, answer.replace(public.encode(), b"")) for label, answer in sent]
    return sent


async def leaks(worlds, folder, monkeypatch):
    first, second = [
        await everything_sent(worlds, it, folder, monkeypatch) for it in ("first", "second")
    ]
    assert len(first) == len(second)
    return {label for (label, one), (_, other) in zip(first, second, strict=True) if one != other}


@pytest.mark.slow
@pytest.mark.parametrize(("viewer", "length"), [(0, 0), (1, 12), (2, 75), (None, 20)])
@pytest.mark.parametrize("game_id", GAME_IDS)
async def test_hidden_cards_change_no_byte(game_id, viewer, length, tmp_path, monkeypatch):
    worlds = Worlds(game_id, viewer, length)
    assert worlds.state.hands != worlds.second_state.hands, "the worlds must differ in some hand"
    assert await leaks(worlds, tmp_path, monkeypatch) == set()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "viewer"), [("holdem", 1), ("hanabi", 1), ("hanabi", None)])
async def test_bets_and_hands_that_face_out_leak_nothing(
    name,
    viewer,
    from_file,  # noqa: F811
    tmp_path,
    monkeypatch,
):
    worlds = Worlds(from_file(example(name)), viewer, length=7)
    seat = 1 if name == "hanabi" else 2  # In Hanabi, the viewer's own.
    first, second = (
        [it.cards for it in state.piles() if it.place.seat == seat]
        for state in (worlds.state, worlds.second_state)
    )
    assert first != second, "the worlds must differ in that hand"
    assert await leaks(worlds, tmp_path, monkeypatch) == set()


def leak_in_events(monkeypatch):
    honest = watcher_module.encoded_events
    monkeypatch.setattr(
        watcher_module,
        "encoded_events",
        lambda position, _, *rest: honest(position, ALL_CARDS, *rest),
    )


def leak_in_legal_moves(monkeypatch):
    honest = watcher_module.encoded_update

    def leaky(position, viewer, *rest):
        moves = v1.Update.FromString(honest(position, ALL_CARDS, [], 0, True, None)).legal_moves
        return honest(position, viewer, *rest) + v1.Update(legal_moves=moves).SerializeToString()

    monkeypatch.setattr(watcher_module, "encoded_update", leaky)


def leak_in_errors(monkeypatch):
    honest = referee._as_listed

    def leaky(position, *rest):
        try:
            return honest(position, *rest)
        except Refusal as refusal:
            raise Refusal(refusal.reason, f"{refusal} in {position.state.hands}") from None

    monkeypatch.setattr(referee, "_as_listed", leaky)


def leak_in_summaries(monkeypatch):
    honest = finding.summary_of

    def leaky(position):
        summary = honest(position)
        summary.digest = str(position.state.piles()[-2])
        return summary

    monkeypatch.setattr(finding, "summary_of", leaky)


@pytest.mark.slow
@pure_only
@pytest.mark.parametrize(
    ("plant", "found_in"),
    [
        (leak_in_events, "late update"),
        (leak_in_legal_moves, "live update"),
        (leak_in_errors, "SubmitMoveRequest"),
        (leak_in_summaries, "GetMatchRequest"),
    ],
)
async def test_a_planted_leak_is_found(plant, found_in, tmp_path, monkeypatch):
    plant(monkeypatch)
    assert found_in in await leaks(Worlds("joker-poker", 1, 12), tmp_path, monkeypatch)
