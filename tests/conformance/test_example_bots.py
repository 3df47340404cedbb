import json

import pytest

from cardhall.engine import GAME_IDS
from tests.clients.examples import LANGUAGES, example_bot
from tests.support.servers import cardhall


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_example_bot_passes_every_check(language):
    # The checks after the first use the first game named, and the last has the shortest matches.
    games = [word for game in (*reversed(GAME_IDS), "drill") for word in ("--game", game)]
    done = cardhall("conformance", "--json", *games, "--", *example_bot(language))
    assert done.returncode == 0, done.stderr
    reasons = {check["check"]: check["reason"] for check in json.loads(done.stdout)["checks"]}
    assert len(reasons) == 11
    assert reasons["many-matches"] == "It played 6 matches, 6 at once."
