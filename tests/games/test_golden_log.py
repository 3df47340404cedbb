"""A log that carries its game in an Any must read for ever, like any other."""

import pytest

from cardhall.match.log import log_lines, read_logs, verify
from example_games import cheat, hanabi, holdem
from tests.write_golden import HEARTS_IN_TURN, PLUG_IN_GAMES, RANGES_AND_PLACES, SEATS_AT_ONCE


@pytest.mark.parametrize(
    ("path", "count"),
    [(PLUG_IN_GAMES, 2), (HEARTS_IN_TURN, 1), (SEATS_AT_ONCE, 3), (RANGES_AND_PLACES, 2)],
)
def test_it_verifies_and_is_written_back_byte_for_byte(examples, installed, path, count):
    for module in (cheat, hanabi, holdem):
        installed(module.GAME)
    logs = list(read_logs(path))
    assert [verify(log).is_over for log in logs] == [True] * count
    assert "".join(line for log in logs for line in log_lines(log)) == path.read_text()
