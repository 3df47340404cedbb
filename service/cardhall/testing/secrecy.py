"""No byte sent to a viewer depends on what that viewer has not seen.

Each trial plays the match again with something changed that one viewer did not see: which cards
were dealt to others, or what another seat chose. The viewer must be sent the same bytes until the
rules show it a difference, by moving cards into its sight or with an Announcement or PrivateEvent.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import unified_diff
from itertools import takewhile
from random import Random
from typing import Final

from google.protobuf.text_format import MessageToString

from cardhall import v1
from cardhall.engine import Announcement, CardsMoved, Chance, Event, IllegalMove, Move, PrivateEvent
from cardhall.engine.chance.secret import seed_from_text
from cardhall.match.position import Position
from cardhall.testing.logs import update_for
from cardhall.testing.playthrough import (
    Playthrough,
    Violation,
    after_move,
    attempted_moves,
    checking,
)

CHECK: Final = "nothing hidden is sent"

_TRIALS: Final = 6  # Of each kind, in each playthrough.
_HORIZONS: Final = (0, 2, 6, 20, 60)  # For how many moves the changed cards stay unseen.
_MOVES_COMPARED: Final = 12  # After a changed move.
_LINES_SHOWN: Final = 12


class _ChangedChance(Chance):
    """In the shuffle with this label, cards take each other's places."""

    def __init__(self, seed: str, label: str = "", changes: dict[int, int] | None = None) -> None:
        super().__init__(seed_from_text(seed))
        self._label, self._changes = label, changes or {}
        self.shuffles: list[tuple[str, list[int]]] = []

    def shuffled(self, cards: list[int], label: str) -> list[int]:
        order = super().shuffled(cards, label)
        self.shuffles.append((label, order.copy()))
        return [self._changes.get(it, it) for it in order] if label == self._label else order


def check_secrecy(play: Playthrough, positions: list[Position]) -> None:
    random = Random(f"{play.seed} secrecy")
    with checking(CHECK, len(positions) - 1):
        shuffles = _shuffles_of(play, len(positions))
        for _ in range(_TRIALS):
            if shuffles:
                _try_other_cards(play, positions, *random.choice(shuffles), random)
            if len(positions) > 1:
                early = random.choice([4, 16, len(positions)])
                _try_another_move(
                    play, positions, random.randrange(len(positions) - 1) % early, random
                )


def _shuffles_of(play: Playthrough, positions: int) -> list[tuple[int, str, list[int]]]:
    """How many moves had been made at each shuffle, with its label and its cards."""
    chance, found = _ChangedChance(play.seed), list[tuple[int, str, list[int]]]()
    state = play.game.start(play.seats, play.options, chance)
    for made in range(positions):
        if made:
            state.apply(play.moves[made - 1][1])
        found += [(made, *shuffle) for shuffle in chance.shuffles[len(found) :]]
    return found


def _try_other_cards(
    play: Playthrough,
    positions: list[Position],
    first: int,
    label: str,
    cards: list[int],
    random: Random,
) -> None:
    viewer, last = random.choice(play.viewers), first + random.choice(_HORIZONS)
    shown = [event for it in positions[first : last + 1] for event in _disclosures(it, viewer)]
    seen = {card.code for it in shown if isinstance(it, CardsMoved) for card in it.cards}
    changes = _permutation(Counter(it for it in cards if it not in seen), random)

    position = play.start_match(_ChangedChance(play.seed, label, changes))[-1]
    for made in range(min(last + 1, len(positions))):
        if made:
            move = play.moves[made - 1][1]
            changed = _with_cards(positions[made - 1], move, changes) if made > first else move
            if (after := after_move(position, changed) or after_move(position, move)) is None:
                return
            position = after
        if made == first and _piles(position) == _piles(positions[made]):
            return  # What was shuffled was not the cards in play.
        if made >= first and not _compare(positions[made], position, viewer, "the cards dealt"):
            return


def _try_another_move(
    play: Playthrough, positions: list[Position], made: int, random: Random
) -> None:
    (mover, move), state = play.moves[made], positions[made].state
    assert state is not None
    others = [it for it in state.legal_moves() if it.kind == move.kind and it != move]
    if not others:
        return
    other, viewer = random.choice(others), random.choice([it for it in play.viewers if it != mover])
    true, changed = positions[made + 1], after_move(positions[made], other)
    assert changed is not None
    if state.notation.as_seen_by_others(move) != state.notation.as_seen_by_others(other):
        if _looks_alike(true, changed, viewer) and not _looks_alike(true, changed, mover):
            why = (
                f"the views and events keep it from {_name(viewer)} whether seat {mover} made "
                f"{move!r} or {other!r}, but the move itself is sent whole. Give its kind a "
                "MoveForm that hides the secret part"
            )
            raise Violation(CHECK, made + 1, why)
        return
    cause = f"whether seat {mover} made {move!r} or {other!r}"
    for true, position in _played_on(play, positions, made + 1, changed):
        if not _compare(true, position, viewer, cause):
            return


def _played_on(
    play: Playthrough, positions: list[Position], first: int, changed: Position
) -> Iterator[tuple[Position, Position]]:
    position: Position | None = changed
    for made in takewhile(lambda it: it < len(positions), range(first, first + _MOVES_COMPARED)):
        if made > first and position is not None:
            position = after_move(position, play.moves[made - 1][1])
        if position is not None:
            yield positions[made], position


def _compare(true: Position, changed: Position, viewer: int | None, cause: str) -> bool:
    """False once the rules have shown the viewer a difference."""
    if changed.is_over or _disclosures(true, viewer) != _disclosures(changed, viewer):
        return False
    sent = [(update_for(it, viewer), _refusals(it, viewer)) for it in (true, changed)]
    if sent[0] != sent[1]:
        one, other = (
            [*MessageToString(v1.Update.FromString(update), as_utf8=True).splitlines(), *refusals]
            for update, refusals in sent
        )
        lines = [it for it in unified_diff(one, other, n=2, lineterm="") if it[:2] != "@@"][2:]
        why = (
            f"what {_name(viewer)} is sent depends on {cause}, which it has not seen. If the "
            "rules do tell it this, say so with an Announcement or a PrivateEvent"
        )
        raise Violation(CHECK, true.move_number, "\n".join([f"{why}:", *lines[:_LINES_SHOWN]]))
    return True


def _disclosures(position: Position, viewer: int | None) -> list[Event]:
    seen = [event.seen_by(viewer) for event in position.events]
    return [
        it
        for it in seen
        if isinstance(it, Announcement | PrivateEvent) or (isinstance(it, CardsMoved) and it.cards)
    ]


def _refusals(position: Position, viewer: int | None) -> list[str]:
    """What the viewer is told when it tries some illegal moves."""
    state, told = position.state, []
    assert state is not None
    if viewer is not None and viewer == state.seat_to_act:
        for move in attempted_moves(state, Random(state.move_number)):
            try:
                state.index_of(move)
            except IllegalMove as error:
                told.append(f"refusal of {move}: {error}")
    return told


def _looks_alike(one: Position, other: Position, viewer: int | None) -> bool:
    first, second = (
        (it.state and it.state.view(viewer), [event.seen_by(viewer) for event in it.events])
        for it in (one, other)
    )
    return first == second


def _permutation(copies: Counter[int], random: Random) -> dict[int, int]:
    """Of two or of all the codes. Only cards with as many copies can take each other's places."""
    alike = defaultdict(list)
    for code, count in copies.items():
        alike[count].append(code)
    changes: dict[int, int] = {}
    for codes in alike.values():
        moved = random.sample(codes, min(len(codes), random.choice([2, len(codes), len(codes)])))
        changes.update(zip(moved, [*moved[1:], moved[0]], strict=True))
    return changes


def _with_cards(before: Position, move: Move, changes: dict[int, int]) -> Move:
    """The move with the cards that stand in for its own, if it is made with cards from the hand."""
    state = before.state
    assert state is not None
    if not set(move.codes) <= set(state.hands[state.turn]):
        return move
    cards = state.notation.faces([changes.get(code, code) for code in move.codes])
    return Move(move.kind, cards, move.number if move.has_number else None, move.choice)


def _piles(position: Position) -> object:
    return position.state and position.state.piles()


def _name(viewer: int | None) -> str:
    return "a spectator" if viewer is None else f"seat {viewer}"
