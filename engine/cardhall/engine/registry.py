"""The one place that knows which games exist. A game's modules load on first use."""

import copyreg
from functools import cache
from importlib import import_module
from secrets import token_bytes
from typing import Any, Final

from cardhall.engine.chance import SEED_BYTES, Chance, seed_from_text
from cardhall.engine.errors import UnknownGame
from cardhall.engine.events import Event
from cardhall.engine.game import Game
from cardhall.engine.state import State

GAME_IDS: Final = ("junipoak", "five-crowns-junior", "five-crowns-melds", "joker-poker")


def get_game(game_id: str, rules_version: int | None = None) -> Game:
    """A game by its id, under its newest rules unless a version is given."""
    if game_id not in GAME_IDS:
        raise UnknownGame(f"there is no game {game_id!r}; the games are {', '.join(GAME_IDS)}")
    versions = _versions(game_id)
    if rules_version is None:
        return versions[max(versions)]
    if rules_version not in versions:
        raise UnknownGame(
            f"this Cardhall has no version {rules_version} of the rules of {game_id}; "
            f"its newest is {max(versions)}"
        )
    return versions[rules_version]


def all_games() -> list[Game]:
    return [get_game(game_id) for game_id in GAME_IDS]


def new_game(
    game_id: str,
    seats: int,
    *,
    seed: str | bytes | None = None,
    events: list[Event] | None = None,
    **options: bool | int,
) -> State:
    """A game just dealt. The seed is any text or 32 bytes; without one the deal is random."""
    game = get_game(game_id)
    if seed is None:
        seed = token_bytes(SEED_BYTES)
    chance = Chance(seed_from_text(seed) if isinstance(seed, str) else seed)
    return game.start(seats, game.resolve_options(options), chance, events)


@cache
def game_module(game: Game, name: str) -> Any:
    """One of the modules beside a game's rules, such as model, text, greedy or encoding."""
    return import_module(f"{game.package}.{name}")


@cache
def _versions(game_id: str) -> dict[int, Game]:
    package = import_module(f"cardhall.engine.games.{game_id.replace('-', '_')}")
    return {game.rules_version: game for game in package.VERSIONS}


# A game is one object a process, which caches rely on, so it is pickled as its id and version.
copyreg.pickle(Game, lambda game: (get_game, (game.id, game.rules_version)))
