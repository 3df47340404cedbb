"""Bots for tournaments to import."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

HERE = Path(__file__).parent


class Killable:
    turns = 0

    @classmethod
    def play(cls, turn):
        """If there is a file `kill-one`, one process that plays it is killed, with work in hand."""
        print("thinking")  # Which must not spoil --json.
        cls.turns += 1
        if cls.turns == 10:
            with suppress(FileNotFoundError):
                (HERE / "kill-one").rename(HERE / "killed")
                (HERE / "killed").write_text(sys.argv[0])
                os.kill(os.getpid(), signal.SIGKILL)
        return (len(turn.history) + turn.pick(range(9))) % len(turn.legal_moves)


def raises(turn):
    return {}["idea"]


def returns_bad_index(turn):
    return -1


def exits(turn):
    os._exit(1)
