"""One game of random play, which a seed fixes: its seats, options, deal and moves."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from random import Random

from cardhall import v1
from cardhall.engine import BadGame, Chance, Event, Game, Move, Option, State, Takes
from cardhall.engine.chance.secret import seed_from_text
from cardhall.engine.protobuf import codec_for
from cardhall.match import referee
from cardhall.match.game_faults import GAME_ERRORS
from cardhall.match.position import PLAYER, Position
from cardhall.match.rules import rules_for
from cardhall.match.setup import new_header, new_secret


class Violation(Exception):
    """A property does not hold once so many moves have been made."""

    def __init__(self, check: str, moves: int, why: str) -> None:
        super().__init__(why)
        self.check, self.moves = check, moves


class Playthrough:
    def __init__(self, game: Game, seed: str, most_moves: int) -> None:
        self.game, self.seed, self.most_moves = game, seed, most_moves
        random = Random(f"{seed} set-up")
        self.seats = random.choice(game.seat_counts)
        self.chosen = {it.name: _value_for(it, random) for it in game.options}
        self.options = game.resolve_options(self.chosen)
        self.viewers: list[int | None] = [None, *range(self.seats)]
        self.moves: list[tuple[int, Move]] = []  # With the seat that made each.

    def start(self, events: list[Event] | None = None) -> State:
        return self.game.start(self.seats, self.options, Chance(seed_from_text(self.seed)), events)

    def start_match(self) -> list[Position]:
        """The positions of the same game as a match, up to its deal."""
        options = codec_for(self.game).encode_options(self.options)
        secret = new_secret(seed_from_text(self.seed))
        header = new_header(
            self.game.id,
            self.seats,
            options,
            v1.Timing(),
            0,
            secret=v1.Secret(seed=secret.seed, salt=secret.seed),
            rules_version=self.game.rules_version,
        )
        header.match_id = "a" * 16
        positions = [Position.opening(header)]
        for seat in range(self.seats):
            positions.append(referee.join(positions[-1], 0, seat))
        return [*positions, referee.start(positions[-1], 0)]


def after_move(position: Position, move: Move) -> Position | None:
    """None if the move is not legal there."""
    if position.state is None or position.is_over or not position.state.allows(move):
        return None
    return referee.move(position, 0, position.state.turn, move, PLAYER)


@contextmanager
def checking(check: str, moves: int, game: Game | None = None) -> Iterator[None]:
    """Whatever is raised within is a violation of this check. A game's calls get a time limit."""
    try:
        with rules_for(game).time_limit(each_call=True) if game else nullcontext():
            yield
    except Violation:
        raise
    except GAME_ERRORS as error:
        why = str(error) if isinstance(error, BadGame) else f"{type(error).__name__}: {error}"
        raise Violation(check, moves, why) from (None if isinstance(error, BadGame) else error)


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise BadGame(otherwise)


def random_move(state: State, random: Random) -> Move:
    """Of a range, any number as often as one of its suggested sizes."""
    move = random.choice(state.legal_moves())
    if move.range is not None and random.random() < 0.5:
        return move.with_number(random.randint(move.range.lowest, move.range.highest))
    return move


def attempted_moves(state: State, random: Random) -> Iterator[Move]:
    """A well-formed move of each kind, mostly of the seat's own cards and mostly illegal."""
    cards = [*state.hand_of(state.turn), random.choice(list(state.notation.cards.values()))]
    for kind, form in state.notation.forms.items():
        count = random.randint(1, min(4, len(cards))) if form.takes is Takes.CARDS else 1
        number = random.choice(form.numbers or range(1, 13)) if form.has_number else None
        choice = random.choice(form.choices or [""])
        yield Move(kind, random.sample(cards, count * form.has_cards), number, choice)


def _value_for(option: Option, random: Random) -> bool | int | str:
    """Often the default, and otherwise an extreme."""
    if option.range or option.choices:
        others: list[bool | int | str] = [*(option.range or option.choices)]
    else:
        others = ["", "é" * option.max_length] if option.max_length else [not option.default]
    return random.choice([option.default, random.choice(others)])
