"""An outside bot for the tests. Its argument says how it misbehaves."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from cardhall.client import run_bot

HOW = sys.argv[1] if len(sys.argv) > 1 else ""


def first_time():
    marker = Path(f"{HOW}.happened")
    return not marker.exists() and not marker.touch()


def bot(turn):
    if HOW == "cheat":
        return 999
    if HOW == "crash" or (HOW == "crash-once" and first_time()):
        raise RuntimeError("planted crash")
    if HOW == "hang-once" and first_time():
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        signal.pause()
    if HOW == "stall" and len(ENDED) >= 3 and first_time():
        # Deaf to SIGTERM, with a child that has left its session. Then it tells the test.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        daemon = subprocess.Popen(["sleep", "300"], start_new_session=True)
        Path("stalled").write_text(f"{os.getpid()} {daemon.pid}")
        signal.pause()
    return turn.legal_moves[-1]


ENDED = []
print(sorted(name for name in os.environ if name.startswith("CARDHALL_")), file=sys.stderr)
if HOW == "flood":
    print("x" * 6 * 2**20 + "the end")
run_bot(bot, capacity=2, on_update=lambda it: it.HasField("outcome") and ENDED.append(it))
