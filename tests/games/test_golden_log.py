"""A log that carries its game in an Any must read for ever, like any other."""

from cardhall.match.log import log_lines, read_logs, verify
from tests.write_golden import PLUG_IN_GAMES


def test_it_verifies_and_is_written_back_byte_for_byte(examples):
    logs = list(read_logs(PLUG_IN_GAMES))
    assert [verify(log).is_over for log in logs] == [True, True]
    assert "".join(line for log in logs for line in log_lines(log)) == PLUG_IN_GAMES.read_text()
