"""Runs a command, and ends it and all that it started when Cardhall goes, even by `kill -9`.

A script: python reaper.py FD COMMAND… The descriptor is a pipe that Cardhall holds open.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 1


def main(parent_pipe: int, command: list[str]) -> int:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # Orphans come to us.
    # A command that shares Cardhall's terminal must stay in its process group to read from it.
    grouped = os.getsid(0) == os.getpid()
    try:
        child = subprocess.Popen(command, process_group=0 if grouped else None)
    except OSError as error:
        print(f"cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return 127

    def send(number: int) -> None:
        with suppress(OSError):
            os.kill(-child.pid if grouped else child.pid, number)

    def stop(*_: object) -> None:
        send(signal.SIGTERM)
        signal.alarm(_GRACE_SECONDS)

    def watch_parent_pipe(main_thread: int) -> None:
        os.read(parent_pipe, 1)
        signal.pthread_kill(main_thread, signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, stop)
    signal.signal(signal.SIGTERM, stop)
    signal.signal(signal.SIGALRM, lambda *_: send(signal.SIGKILL))
    threading.Thread(target=watch_parent_pipe, args=[threading.get_ident()], daemon=True).start()
    while (ended := os.wait())[0] != child.pid:
        pass
    if grouped:
        send(signal.SIGKILL)
    while orphans := _children():
        for pid in orphans:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
    code = os.waitstatus_to_exitcode(ended[1])
    return code if code >= 0 else 128 - code


def _children() -> list[int]:
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if int((process / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(process.name))
    return found


if __name__ == "__main__":
    os._exit(main(int(sys.argv[1]), sys.argv[2:]))
