from cardhall.engine import GAME_IDS, get_game
from tests.engine import playthroughs
from tests.engine.playthroughs import FOLDER, path_of, playthrough
from tests.engine.setups import every_game


@every_game
def test_every_rules_version_plays_as_its_golden_playthrough(game):
    for number in range(1, game.rules_version + 1):
        version = get_game(game.id, number)
        assert path_of(version).exists(), "run `make golden`, then read what it wrote"
        assert playthrough(version) == path_of(version).read_text(encoding="utf-8")


def test_no_playthrough_has_lost_its_game():
    assert {path.name.split(".")[0] for path in FOLDER.glob("*.txt")} == set(GAME_IDS)


def test_only_missing_playthroughs_are_written(tmp_path, monkeypatch):
    monkeypatch.setattr(playthroughs, "FOLDER", tmp_path)
    kept = path_of(get_game(GAME_IDS[0]))
    kept.write_text("as released")
    assert len(playthroughs.write_missing()) == len(GAME_IDS) - 1
    assert (kept.read_text(), playthroughs.write_missing()) == ("as released", [])
