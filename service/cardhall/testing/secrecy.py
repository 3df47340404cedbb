"""Nothing that a viewer is shown depends on what that viewer has not seen.

Each trial replays part of the game with something changed that one viewer did not see: where the
unseen cards went, a roll, or what another seat chose. The viewer must be shown the same until the
rules tell it a difference, by moving cards into its sight or with an event that may.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cache
from itertools import zip_longest
from random import Random
from typing import Any, Final, NamedTuple

from cardhall.engine import (
    Announcement,
    Card,
    CardsMoved,
    Chance,
    Event,
    IllegalMove,
    Move,
    PrivateEvent,
    State,
)
from cardhall.engine.chance.quick import stream_from
from cardhall.engine.chance.secret import seed_from_text
from cardhall.engine.events import RoundStarted
from cardhall.engine.history import Step
from cardhall.engine.sampling.differences import cards_in
from cardhall.engine.sampling.replay import Replay, Stretch
from cardhall.engine.sampling.script import Script, Secret
from cardhall.match.position import Position
from cardhall.testing.playthrough import Playthrough, Violation, attempted_moves, checking
from cardhall.testing.revelations import Revelations

CHECK: Final = "nothing hidden is sent"

_MOVES_FOR_A_STRETCH: Final = 30  # One is tried for so many moves of a playthrough.
_LONGEST_STRETCH: Final = 80
_MOVES_TRIED: Final = 6  # In a playthrough, for being sent whole.
_MOVES_COMPARED: Final = 40  # Of a longer list of legal moves, only so many are.
_LONGEST_LINE: Final = 300


@dataclass
class _Change:
    script: Script
    cause: str  # As Revelations takes it.
    words: str  # For a violation.
    is_chance: bool = False  # Any event may tell of a roll, and so may whose turn it is.


class _Shown(NamedTuple):
    """All that a viewer is shown after a step."""

    events: list[Event]
    seats_to_act: str
    view: Any
    legal_moves: object
    refusals: list[str]


def check_secrecy(play: Playthrough, positions: list[Position], revealed: Revelations) -> None:
    """`positions` are those after the deal and after each move."""
    trials = _Trials(play, positions, revealed)
    with checking(CHECK, len(positions) - 1, play.game):
        for _ in range(_MOVES_TRIED if len(positions) > 1 else 0):
            trials.try_sending_whole()
        for _ in range(2 + len(positions) // _MOVES_FOR_A_STRETCH):
            trials.try_a_stretch()


class _Trials:
    def __init__(self, play: Playthrough, positions: list[Position], revealed: Revelations) -> None:
        self._play, self._revealed = play, revealed
        self._random = Random(f"{play.seed} secrecy")
        self._stream = stream_from(self._random.getrandbits(32))
        self._states = [it.state for it in positions if it.state is not None]
        made = [(None, None), *play.moves]
        self._steps = [Step(*made[at], it.events) for at, it in enumerate(positions)]
        self._showing: set[type] = set()
        self._seen_by = cache(self._steps_seen_by)
        self._truth = cache(self._truly_shown)

    def try_sending_whole(self) -> None:
        """A move that shows in no view or event of a viewer was meant to be a secret."""
        random, notation = self._random, self._play.game.notation
        made = random.randrange(len(self._steps) - 1) % random.choice([4, 16, len(self._steps)])
        (mover, move), state = self._play.moves[made], self._states[made].clone()
        legal = state.legal_moves()
        others = [it for it in random.choices(legal, k=8) if it.kind == move.kind and it != move]
        if not others or notation.as_seen_by_others(move) == notation.as_seen_by_others(others[0]):
            return
        events: list[Event] = []
        state.apply(others[0], events)
        last = made + 1
        while state.holds_answers and last < len(self._steps) - 1:  # Until they are all made.
            state.apply(self._play.moves[last][1], events)
            last += 1

        def looks_alike(viewer: int | None) -> bool:
            true, changed = self._truth(last, viewer), _shown(state, events, viewer)
            return true.events == changed.events and true.view == changed.view

        viewer = random.choice([it for it in self._play.viewers if it != mover])
        if looks_alike(viewer) and not looks_alike(mover):
            why = (
                f"the views and events keep it from {_name(viewer)} whether seat {mover} made "
                f"{move!r} or {others[0]!r}, but the move itself is sent whole. Give its kind a "
                "MoveForm that hides the secret part"
            )
            raise Violation(CHECK, last, why)

    def try_a_stretch(self) -> None:
        play, (viewer, first, last) = self._play, self._some_stretch()
        seen = self._seen_by(viewer)
        stretch = Stretch(play.game, play.options, play.seats, viewer, seen)
        stretch.first, stretch.last, stretch.showing = first, last, self._showing
        stretch.start = self._states[first - 1] if first else None
        script = Script()
        for step in range(max(first, 1), last + 1):
            if (move := seen[step].move) is not None and move.concealed:
                script.moves[step] = play.moves[step - 1][1]
        true = self._replay(stretch, script)
        if not true.run() or true.state is None:
            return
        true.chance.begin_step(last, [])
        true.state.view(viewer)  # It may roll for itself.
        true.secrets += true.chance.draws
        for change in self._changes(true):
            self._compare(self._replay(stretch, change.script), change)

    def _some_stretch(self) -> tuple[int | None, int, int]:
        """From a deal. Half of them end where the viewer is told something."""
        random, steps = self._random, self._steps
        viewer = random.choice(self._play.viewers)
        deals = [at for at, it in enumerate(steps) if RoundStarted in map(type, it.events)]
        first = random.choice([0, *deals])
        ends = range(first, len(steps))[: random.choice([4, 16, _LONGEST_STRETCH, len(steps)])]
        told = [at for at in ends if any(map(_is_told, self._seen_by(viewer)[at].events))]
        return viewer, first, random.choice(random.choice([ends, told or ends]))

    def _changes(self, true: Replay) -> Iterator[_Change]:
        notation, random = self._play.game.notation, self._random
        cards = notation.cards.values()
        parts = _parts_of(next(iter(cards)))
        # A change to one part of the cards alone gets past a hint or a rule about another part.
        for part, count in [("", len(cards)), ("", 2), *((it, len(cards)) for it in parts)]:
            kept = [it for it in parts if part and it != part]
            kinds = {card.code: repr([getattr(card, it) for it in kept]) for card in cards}
            paths, script = true.paths.copy(), true.script.copy()
            if paths.exchange_alike(kinds, count, self._stream):
                paths.write_to(script, notation)
                yield _Change(script, f"card.{part}" if part else "hidden cards", "the cards dealt")
        for step in _some_of([it for it in true.script.moves if it > true.stretch.first], random):
            script, (mover, move) = true.script.copy(), self._play.moves[step - 1]
            if (other := self._move_like(move, self._states[step - 1])) is not None:
                script.moves[step] = other
                words = f"whether seat {mover} made {move!r} or {other!r}"
                yield _Change(script, "hidden moves", words)
        for secret in _some_of([it for it in true.secrets if it.label], random):
            yield self._other_chance(true.script.copy(), secret)

    def _move_like(self, move: Move, state: State) -> Move | None:
        seen = state.notation.as_seen_by_others
        for other in self._random.choices(state.legal_moves(), k=20):
            if other != move and len(other.cards) == len(move.cards) and seen(other) == seen(move):
                return other
        return None

    def _other_chance(self, script: Script, secret: Secret) -> _Change:
        if secret.bound:
            step = self._random.randrange(1, max(2, secret.bound))
            script.draws[secret.label] = (script.draws[secret.label] + step) % secret.bound
            words = f"the roll {secret.label.rpartition('#')[0]!r}"
        else:
            order = script.shuffles[secret.step, secret.label]
            script.shuffles[secret.step, secret.label] = self._random.sample(order, len(order))
            words = f"the shuffle {secret.label!r}"
        return _Change(script, "rolls", words, is_chance=True)

    def _compare(self, replay: Replay, change: _Change) -> None:
        stretch, viewer = replay.stretch, replay.stretch.viewer
        state = replay.state_before(stretch.first)
        for step in range(stretch.first, stretch.last + 1):
            outcome = replay.play(state, step, force=False)
            if (state := outcome.state) is None:
                return  # Some seat could not have made its move, as the viewer can tell.
            if step and not outcome.made:
                continue  # An answer shows nothing until the last is in.
            true, changed = self._truth(step, viewer), _shown(state, outcome.events, viewer)
            if true == changed:
                continue
            if not self._is_told_why(true, changed, change):
                how = "an event" if change.is_chance else "an Announcement or a PrivateEvent"
                why = (
                    f"what {_name(viewer)} is sent depends on {change.words}, which it has not "
                    f"seen. If the rules do tell it this, say so with {how}:"
                )
                raise Violation(CHECK, step, "\n".join([why, *_differences(true, changed)]))
            return

    def _is_told_why(self, true: _Shown, changed: _Shown, change: _Change) -> bool:
        ours, theirs = (
            [it for it in shown.events if change.is_chance or _is_told(it) or _shows_cards(it)]
            for shown in (true, changed)
        )
        for one, other in zip_longest(ours, theirs):
            if one == other:
                continue
            event = other if one is None or (_is_told(other) and not _is_told(one)) else one
            if type(event) in self._play.game.event_types:
                in_event = _fields_changed(one, other) if type(one) is type(other) else ["coming"]
                in_view = _fields_changed(true.view, changed.view)
                self._revealed.add(type(event), change.cause, in_event, in_view)
                if type(one) is type(other) and cards_in(one) != cards_in(other):
                    # Half of the later trials keep those cards, to get past such events.
                    self._showing ^= {type(event)}
            return True
        return change.is_chance and true.seats_to_act != changed.seats_to_act

    def _replay(self, stretch: Stretch, script: Script) -> Replay:
        return Replay(stretch, script, self._stream, Chance(seed_from_text(self._play.seed)))

    def _steps_seen_by(self, viewer: int | None) -> list[Step]:
        return [step.seen_by(viewer, self._play.game.notation) for step in self._steps]

    def _truly_shown(self, step: int, viewer: int | None) -> _Shown:
        return _shown(self._states[step], [*self._steps[step].events], viewer)


def _shown(state: State, events: list[Event], viewer: int | None) -> _Shown:
    moves: object = None
    refusals = []
    to_act = " and ".join(map(str, state.seats_to_act)) or "nobody"
    if (question := state.open_question) is not None and question.is_reaction:
        to_act += f" ({'first wins' if question.first_wins else 'gathered'}, {question.seconds} s)"
    if viewer is not None and viewer in state.seats_to_act:
        state = state.for_seat(viewer)
        legal = state.legal_moves()
        spread = range(0, len(legal), 1 + len(legal) // _MOVES_COMPARED)
        moves = len(legal), [legal[index] for index in spread]
        for move in attempted_moves(state, Random(state.move_number)):
            try:
                state.index_of(move)
            except IllegalMove as error:
                refusals.append(f"refusal of {move}: {error}")
    seen = [event.seen_by(viewer) for event in events]
    return _Shown(seen, to_act, state.view(viewer), moves, refusals)


def _differences(one: _Shown, other: _Shown) -> Iterator[str]:
    pairs: list[tuple[Any, ...]] = [("whose turn it is", one.seats_to_act, other.seats_to_act)]
    pairs += [("an event", *pair) for pair in zip_longest(one.events, other.events)]
    names = _fields_changed(one.view, other.view)
    pairs += [(f"the view's {it}", getattr(one.view, it), getattr(other.view, it)) for it in names]
    if one.seats_to_act == other.seats_to_act:
        rest = [(one.legal_moves, other.legal_moves), *zip_longest(one.refusals, other.refusals)]
        pairs += [("its moves", *pair) for pair in rest]
    for name, true, changed in pairs:
        if true != changed:
            yield f"  {name}: {true}, or else {changed}"[:_LONGEST_LINE]


def _fields_changed(one: Any, other: Any) -> list[str]:
    return [it.name for it in fields(one) if getattr(one, it.name) != getattr(other, it.name)]


def _parts_of(card: Card) -> list[str]:
    """Such as rank and suit."""
    return [it.name for it in fields(card)][len(fields(Card)) :]


def _is_told(event: Event | None) -> bool:
    return isinstance(event, Announcement | PrivateEvent)


def _shows_cards(event: Event) -> bool:
    return isinstance(event, CardsMoved) and bool(event.cards)


def _some_of(values: list[Any], random: Random) -> list[Any]:
    """The last, and one other."""
    return values[-1:] + random.sample(values[:-1], min(1, len(values[:-1])))


def _name(viewer: int | None) -> str:
    return "a spectator" if viewer is None else f"seat {viewer}"
