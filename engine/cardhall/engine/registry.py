"""The one place that knows which games exist. A game's modules load on first use.

A game comes from a `cardhall.games` entry point named with its id, from a file or module that is
given to load_games() or listed in CARDHALL_GAME_SOURCES, or from register_game().
"""

import copyreg
import os
import sys
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, Final, NamedTuple, SupportsIndex
from zlib import crc32

from cardhall.engine.chance.secret import Chance
from cardhall.engine.chance.seeds import Seed, seed_bytes
from cardhall.engine.errors import BadGame, UnknownGame
from cardhall.engine.events import Event
from cardhall.engine.game import Game
from cardhall.engine.schema.descriptors import schema_of
from cardhall.engine.schema.oneofs import is_built_in
from cardhall.engine.states.state import State
from cardhall.engine.values import whole_number

ENTRY_POINT_GROUP: Final = "cardhall.games"
SOURCES_VARIABLE: Final = "CARDHALL_GAME_SOURCES"

# The games that come with Cardhall. game_ids() lists these first, and then any others.
GAME_IDS: Final = ("junipoak", "five-crowns-junior", "five-crowns-melds", "joker-poker")


class Source(NamedTuple):
    """A file or module of games, as any process can find it."""

    name: str  # A file's whole path, or a module's dotted name.
    folder: str = ""  # Where a module is looked for if it is not installed.

    @classmethod
    def named(cls, name: str) -> "Source":
        return (
            cls(str(Path(name).resolve())) if name.endswith(".py") else cls(name, str(Path.cwd()))
        )


_versions: dict[str, dict[int, Game]] = {}  # Of the games loaded so far.
_source_of: dict[str, Source] = {}  # For a game from a file or module.
_inherited: list[Source] = []  # In a worker process, those of its parent.
_failures: dict[str, str] = {}  # Kept, or every listing of the games would import them again.


def game_ids() -> tuple[str, ...]:
    """The id of every game that is installed, loaded from a file or registered."""
    for source in (*_listed_sources(), *_inherited):
        _load_source(source)
    return tuple(dict.fromkeys([*GAME_IDS, *sorted({*_installed(), *_versions})]))


def get_game(game_id: str, rules_version: SupportsIndex | None = None) -> Game:
    """A game by its id, under its newest rules unless a version is given."""
    versions = _versions.get(game_id) or _load(game_id)
    if rules_version is None:
        return versions[max(versions)]
    if (game := versions.get(whole_number(rules_version, "rules_version"))) is None:
        raise UnknownGame(
            f"this Cardhall has no version {rules_version} of the rules of {game_id}; "
            f"its newest is {max(versions)}"
        )
    return game


def versions_of(game_id: str) -> list[Game]:
    """Oldest first."""
    get_game(game_id)
    return [game for _, game in sorted(_versions[game_id].items())]


def all_games() -> list[Game]:
    """Every game that loads, under its newest rules. load_failures() tells of the others."""
    failures = load_failures()
    return [get_game(game_id) for game_id in game_ids() if game_id not in failures]


def load_failures() -> dict[str, str]:
    """Why each installed game that fails to load does. Raises BadGame if two have one id."""
    failures = {}
    for game_id in game_ids():
        try:
            get_game(game_id)
        except UnknownGame as error:
            failures[game_id] = str(error)
    return failures


def new_game(
    game_id: str,
    seats: SupportsIndex,
    *,
    seed: Seed | None = None,
    events: list[Event] | None = None,
    **options: object,
) -> State:
    """A game just dealt. The seed is text, a whole number or 32 bytes; without one it is random."""
    game = get_game(game_id)
    return game.start(seats, game.resolve_options(options), Chance(seed_bytes(seed)), events)


def register_game(*versions: Game) -> None:
    """Add a game, as one or more versions of its rules, to this process alone."""
    game_id = versions[0].id
    _check_free(game_id)
    _versions[game_id] = _by_version(game_id, versions)


def unregister_game(game_id: str) -> None:
    """Undo register_game()."""
    del _versions[game_id]
    _source_of.pop(game_id, None)


def is_only_in_this_process(game_id: str) -> bool:
    """True of a game from register_game(), which a worker process has no way to load."""
    return game_id in _versions and game_id not in _installed() and game_id not in _source_of


def load_games(source: str | os.PathLike[str]) -> list[str]:
    """Add the games of a Python file or module, for Cardhall's workers too. Returns their ids."""
    return list(_load_source(Source.named(os.fspath(source))))


def loaded_sources() -> list[Source]:
    """What a worker process must be given, to have the games that this one has."""
    return list(dict.fromkeys(_source_of.values()))


def inherit_sources(sources: list[Source]) -> None:
    """In a worker. They load on first use, so that a file that has since broken harms no other."""
    _inherited[:] = sources


@cache
def _installed() -> dict[str, list[EntryPoint]]:
    found: dict[str, list[EntryPoint]] = {}
    for point in entry_points(group=ENTRY_POINT_GROUP):
        found.setdefault(point.name, []).append(point)
    return found


def _owner(point: EntryPoint) -> str:
    return f"the package {point.dist.name}" if point.dist else point.value


def _check_free(game_id: str) -> None:
    if game_id in _installed() or game_id in _versions:
        source = _source_of.get(game_id)
        other = source.name if source else ", ".join(map(_owner, _installed().get(game_id, [])))
        raise BadGame(f"two games have the id {game_id!r}; the other is from {other or 'code'}")


def _load(game_id: str) -> dict[int, Game]:
    if game_id not in _installed():
        known = game_ids()
        if game_id in _versions:
            return _versions[game_id]
        raise UnknownGame(f"there is no game {game_id[:80]!r}; the games are {', '.join(known)}")
    if game_id in _failures:
        raise UnknownGame(_failures[game_id])
    point, *others = _installed()[game_id]
    if others:
        owners = " and ".join(sorted(map(_owner, [point, *others])))
        raise BadGame(f"two games have the id {game_id!r}, from {owners}; uninstall one")
    try:
        loaded = point.load()
        versions = _by_version(game_id, [loaded] if isinstance(loaded, Game) else loaded)
    except (Exception, SystemExit) as error:
        why = f"{type(error).__name__}: {error}"
        _failures[game_id] = f"the game {game_id!r} is installed but fails to load: {why}"
        raise UnknownGame(_failures[game_id]) from error
    return _versions.setdefault(game_id, versions)


def _by_version(game_id: str, games: Iterable[Game]) -> dict[int, Game]:
    versions: dict[int, Game] = {}
    for game in games:
        if not isinstance(game, Game) or game.id != game_id:
            raise BadGame(f"expected a Game with the id {game_id!r}, not {game!r}")
        if versions.setdefault(game.rules_version, game) is not game:
            raise BadGame(f"two games have the id {game_id!r} and version {game.rules_version}")
        if not is_built_in(game_id):
            schema_of(game)  # JSON and reflection need it before any match does.
    if not versions:
        raise BadGame(f"{game_id} has no version of its rules")
    return versions


def _listed_sources() -> list[Source]:
    names = os.environ.get(SOURCES_VARIABLE, "").split(os.pathsep)
    return [Source.named(name) for name in names if name]


@cache
def _load_source(source: Source) -> list[str]:
    """All of its games or none. One that it only imports, to build on, is not counted as its."""
    name = source.name
    try:
        module = _import_file(Path(name)) if name.endswith(".py") else _import_module(source)
    except Exception as error:
        raise BadGame(f"{name} cannot be loaded: {type(error).__name__}: {error}") from error
    found = [*getattr(module, "VERSIONS", ()), *vars(module).values()]
    games = [game for game in found if isinstance(game, Game)]
    if not games:
        raise BadGame(f"{name} defines no Game")
    added = {}
    for game_id in dict.fromkeys(game.id for game in games if not _is_known(game)):
        _check_free(game_id)
        added[game_id] = _by_version(game_id, [game for game in games if game.id == game_id])
    _versions.update(added)
    _source_of.update(dict.fromkeys(added, source))
    return list(added or dict.fromkeys(game.id for game in games))


def _is_known(game: Game) -> bool:
    return (game.id in _versions or game.id in _installed()) and game in versions_of(game.id)


def _import_module(source: Source) -> ModuleType:
    """A console script's path leaves the current folder out, so it is there for this import."""
    if source.folder in sys.path:
        return import_module(source.name)
    sys.path.append(source.folder)
    try:
        return import_module(source.name)
    finally:
        sys.path.remove(source.folder)


def _import_file(path: Path) -> ModuleType:
    # The same in every process, so that pickles travel, and different for each file.
    name = f"cardhall_game_{path.stem}_{crc32(bytes(path.resolve())):08x}"
    spec: Any = spec_from_file_location(name, path)
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _unpickle(game_id: str, rules_version: int, source: Source | None) -> Game:
    if source:
        _load_source(source)
    return get_game(game_id, rules_version)


# A game is one object a process, which caches rely on, so it is pickled as its id and version.
copyreg.pickle(Game, lambda it: (_unpickle, (it.id, it.rules_version, _source_of.get(it.id))))
