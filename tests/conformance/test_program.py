"""The bot's process, whatever it or the command does."""

import os
import select
import subprocess
import sys

import pytest

from cardhall.processes import BotProcess, Endpoint
from cardhall.processes.output_file import last_lines, trim
from tests.support.servers import cardhall


@pytest.mark.skipif(sys.platform != "linux", reason="it waits on a process descriptor")
def test_the_bot_does_not_outlive_a_command_that_is_killed(tmp_path):
    os.mkfifo(started := tmp_path / "started")
    bot = ["sh", "-c", f"echo $$ > {started}; exec sleep 100"]
    command = [sys.executable, "-m", "cardhall.cli", "conformance", "--", *bot]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}) as process:
        end = os.pidfd_open(int(started.read_text()))
        process.kill()
    assert select.select([end], [], [], 60)[0], "the bot is still running"
    os.close(end)


def test_only_the_end_of_a_flood_is_kept(tmp_path):
    output, flood = tmp_path / "output", "print('x\\n' * 2**21 + 'the end')"
    command = [sys.executable, "-c", flood]
    with output.open("ab") as file, BotProcess(command, Endpoint(""), "", output=file) as bot:
        bot.ending(wait=None)
        trim(output)
    assert output.stat().st_size < 10_000
    assert last_lines(output)[-2:] == ["x", "the end"]


def test_a_signal_is_named_and_what_was_printed_before_it_is_quoted():
    bot = "import os; print('thinking'); os.kill(os.getpid(), 9)"
    only = "--only", "games", "--game", "joker-poker"
    done = cardhall("conformance", *only, "--", sys.executable, "-c", bot)
    assert "It was killed by signal 9 (SIGKILL) before its match was over" in done.stdout
    assert "| thinking" in done.stdout
