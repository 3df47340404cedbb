"""A game whose cards and rolls a test has chosen."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex

from cardhall.engine import Chance, Event, Game, Notation, State, get_game
from cardhall.engine.chance.seeds import Seed, seed_bytes
from cardhall.engine.values import whole_number


def stacked_game(
    game: Game | str,
    seats: SupportsIndex,
    *,
    deck: str | Sequence[str] = (),
    rolls: Iterable[SupportsIndex] = (),
    seed: Seed = 0,
    events: list[Event] | None = None,
    **options: object,
) -> State:
    """As new_game(), with these cards on top of the deck, and these rolls to come.

    `deck` names the cards from the top down. A list of such texts stacks one deal after another.
    Whatever is not chosen comes from the seed.

    >>> state = stacked_game("joker-poker", 2, deck="as 2s 3s 4s 5s 6s 7s", rolls=[5])
    >>> state.view(0).hand, state.view(0).roll
    ((A♠, 2♠, 3♠, 4♠, 5♠, 6♠, 7♠), 5)
    """
    game = get_game(game) if isinstance(game, str) else game
    game.check_seats(seats)
    chosen, secret = game.resolve_options(options), seed_bytes(seed)
    whole = game.state_type(int(seats), chosen, Chance(secret)).deck()
    tops = [
        _codes_of(it, game.notation, whole) for it in ([deck] if isinstance(deck, str) else deck)
    ]
    chance = _StackedChance(
        secret, whole, tops, [whole_number(it, "a roll") for it in rolls], {}, {}
    )
    state = game.start(seats, chosen, chance, events)
    if tops and not chance.deals_made:
        raise ValueError(f"{game.id} does not shuffle its whole deck, so it cannot be stacked")
    return state


def _codes_of(names: str, notation: Notation, deck: list[int]) -> list[int]:
    codes = [notation.card(name).code for name in names.split()]
    for code in Counter(codes) - Counter(deck):
        given, name = codes.count(code), notation.cards[code].name
        raise ValueError(f"the stack has {given} of {name}, but the deck has {deck.count(code)}")
    return codes


class _StackedChance(Chance):
    """Uses are numbered as their labels first come up, so that a clone meets the same ones."""

    def __init__(
        self,
        seed: bytes,
        deck: list[int],
        tops: list[list[int]],
        rolls: list[int],
        deals_made: dict[str, int],
        rolls_made: dict[str, int],
    ) -> None:
        super().__init__(seed)
        self._deck, self._tops, self._rolls = deck, tops, rolls
        self.deals_made, self._rolls_made = deals_made, rolls_made

    def __reduce__(self) -> tuple[Any, ...]:
        made = self.deals_made, self._rolls_made
        return _StackedChance, (self._seed, self._deck, self._tops, self._rolls, *made)

    def shuffled(self, cards: list[int], label: str) -> list[int]:
        order = super().shuffled(cards, label)
        if Counter(cards) != Counter(self._deck) or label.startswith("cut"):
            return order
        deal = self.deals_made.setdefault(label, len(self.deals_made))
        top = self._tops[deal] if deal < len(self._tops) else []
        for code in top:
            order.remove(code)
        return order + top[::-1]

    def roll(self, sides: SupportsIndex, label: str) -> int:
        number = self._rolls_made.setdefault(label, len(self._rolls_made))
        if number >= len(self._rolls):
            return super().roll(sides, label)
        if not 1 <= (chosen := self._rolls[number]) <= int(sides):
            raise ValueError(f"the roll {label!r} is from 1 to {sides}, so it cannot be {chosen}")
        return chosen
