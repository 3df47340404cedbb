"""All that a seat may not have seen decided: the shuffles, the rolls and the hidden moves."""

from typing import SupportsIndex, TypeAlias

from mypy_extensions import i64, mypyc_attr

from cardhall.engine.chance.secret import Chance, Stream
from cardhall.engine.events import Event
from cardhall.engine.moves.notation import Move

ShuffleKey: TypeAlias = tuple[int, str]  # The step and the label.


@mypyc_attr(serializable=True)
class Script:
    """With the moves that everybody saw, it fixes a game. A replay fills in what it lacks."""

    def __init__(self) -> None:
        self.shuffles: dict[ShuffleKey, list[int]] = {}  # A list is replaced, never changed.
        self.draws: dict[str, int] = {}  # By label alone, since rules may draw one again.
        self.moves: dict[int, Move] = {}  # By step.
        # By step and event, the position in a hidden pile from which the rules last took a card.
        self.taken: dict[tuple[int, int], int] = {}

    def copy(self) -> "Script":
        twin = Script()
        twin.shuffles, twin.draws = self.shuffles.copy(), self.draws.copy()
        twin.moves, twin.taken = self.moves.copy(), self.taken.copy()
        return twin


@mypyc_attr(serializable=True)
class Secret:
    """An entry of a script that does not say where cards go: a draw, a shuffle or a move."""

    def __init__(self, step: int, label: str = "", bound: int = 0) -> None:
        self.step = step
        self.label = label  # A move has none.
        self.bound = bound  # Only a draw has one.

    def value_in(self, script: Script) -> object:
        if self.bound:
            return script.draws.get(self.label)
        if self.label:
            return script.shuffles.get((self.step, self.label))
        return script.moves.get(self.step)

    def forget(self, script: Script) -> None:
        if self.bound:
            script.draws.pop(self.label, None)
        elif self.label:
            script.shuffles.pop((self.step, self.label), None)
        else:
            script.moves.pop(self.step, None)

    def steer(self, script: Script, got: object, wanted: object) -> bool:
        """If a replay showed this secret's value, give it the value that was really shown."""
        value = self.value_in(script)
        if isinstance(value, Move):
            number, choice = value.number if value.has_number else None, value.choice
            if isinstance(wanted, int) and number == got:
                number = int(wanted)
            elif isinstance(wanted, str) and choice == got:
                choice = wanted
            else:
                return False
            script.moves[self.step] = Move(value.kind, value.cards, number, choice)
            return True
        if isinstance(value, int) and isinstance(got, int) and isinstance(wanted, int):
            steered = value + wanted - got
            if got - value in (0, 1) and 0 <= steered < self.bound:  # A roll counts from 1.
                script.draws[self.label] = steered
                return True
        return False


@mypyc_attr(serializable=True)
class ScriptedChance(Chance):
    """Follows a script. What the script lacks is taken from another source, and written there."""

    def __init__(self, script: Script, otherwise: Chance) -> None:
        self.script = script
        self._otherwise = otherwise
        self.begin_step(0, [])

    def begin_step(self, step: int, events: list[Event]) -> None:
        self.step = step
        self._events = events
        self.shuffles: list[tuple[int, str]] = []  # How many events came before each; its label.
        self.draws: list[Secret] = []

    def shuffled(self, cards: list[int], label: str) -> list[int]:
        order = self.script.shuffles.get((self.step, label))
        if order is None:
            order = self._otherwise.shuffled(cards, label)
        elif sorted(order) != sorted(cards):
            order = _nearest(order, cards)
        self.script.shuffles[self.step, label] = order
        self.shuffles.append((len(self._events), label))
        return order.copy()

    def stream(self, label: str, expected_draws: SupportsIndex = 8) -> Stream:
        return _ScriptedStream(self, label, self._otherwise.stream(label, expected_draws))


class _ScriptedStream(Stream):
    def __init__(self, chance: ScriptedChance, label: str, otherwise: Stream) -> None:
        self._chance = chance
        self._label = label
        self._otherwise = otherwise
        self._count = 0

    def _below_small(self, bound: i64) -> i64:
        return self._below_large(bound)

    def _below_large(self, bound: int) -> int:
        self._count += 1
        label = f"{self._label}#{self._count} of {bound}"
        self._chance.draws.append(Secret(self._chance.step, label, bound))
        return self._chance.script.draws.setdefault(label, self._otherwise.below(bound))


def _nearest(order: list[int], cards: list[int]) -> list[int]:
    """These cards, as many of them as possible where `order` has them."""
    left, kept = cards.copy(), list[int | None]()
    for code in (order + cards)[: len(cards)]:
        kept.append(left.pop(left.index(code)) if code in left else None)
    return [left.pop() if code is None else code for code in kept]
