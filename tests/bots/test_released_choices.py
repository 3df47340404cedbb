"""A seed repeats a match among the released bots in every later release."""

import json
from pathlib import Path

import pytest

from tests.bots.released_choices import TABLES, choices_at

RELEASED = json.loads((Path(__file__).parents[1] / "golden/bot-choices.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("table", TABLES)
def test_the_bots_choose_as_they_did_in_the_first_release(table):
    assert choices_at(table) == RELEASED[table]
