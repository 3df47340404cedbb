import pytest

from cardhall.engine.registry import game_ids, load_games, register_game, unregister_game
from example_games import euchre, hearts, kuhn_poker
from tests.cli.conftest import run  # noqa: F401
from tests.games.sources import edited
from tests.service.conftest import either_site  # noqa: F401


@pytest.fixture(autouse=True)
def forget_loaded_games():
    """A command that is run in this process leaves the games of its files registered."""
    before = game_ids()
    yield
    for game_id in {*game_ids()} - {*before}:
        unregister_game(game_id)


@pytest.fixture
def installed(forget_loaded_games):
    """Registers games for one test."""

    def install(*versions):
        register_game(*versions)
        return versions[-1]

    return install


@pytest.fixture
def examples(installed):
    return [installed(kuhn_poker.GAME), installed(*hearts.VERSIONS), installed(euchre.GAME)]


@pytest.fixture
def from_file(tmp_path):
    """Loads a game from source text, with edits, so that worker processes have it too."""
    ids = []

    def load(source, *edits):
        path = tmp_path / str(len(ids)) / "game.py"
        path.parent.mkdir()
        path.write_text(edited(source, *edits), encoding="utf-8")
        ids.extend(load_games(path))
        return ids[-1]

    yield load
    for game_id in ids:
        unregister_game(game_id)
