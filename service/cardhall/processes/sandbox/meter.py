"""What a sandbox's processes use between them, read from the sandbox's own /proc."""

import json
import os
import re
from contextlib import suppress
from typing import Final

from cardhall.processes.sandbox.bubblewrap import HOME

_MEMORY: Final = re.compile(rb"^(?:RssAnon|VmPTE):\s+(\d+)", re.MULTILINE)
_FILE_BYTES: Final = 1024  # What the kernel keeps for each file, even an empty one.


class Meter:
    """Everything reads as nothing until bubblewrap has set the sandbox up."""

    def __init__(self) -> None:
        self.info_fd = os.memfd_create("info")  # Where bubblewrap names the first process.
        self.is_runnable = True  # Some process had work to do, when the time was last read.
        self._proc: int | None = None
        self._cpu_seconds = 0.0

    def close(self) -> None:
        os.close(self.info_fd)
        if self._proc is not None:
            os.close(self._proc)

    def cpu_seconds(self) -> float:
        """A process that has ended is counted in whichever waited for it, or else as a zombie."""
        total, tick, processes = 0.0, 1 / os.sysconf("SC_CLK_TCK"), self._processes()
        self.is_runnable = not processes
        for process in processes:  # Parents first, so that no child is counted twice.
            if fields := self._read(f"{process}/stat").rpartition(b") ")[2].split():
                user, system, childrens_user, childrens_system = map(int, fields[11:15])
                # That is in hundredths of a second. The first thread's share is known exactly.
                exact = int(self._read(f"{process}/schedstat").partition(b" ")[0] or 0) / 1e9
                total += max(exact, (user + system) * tick)
                total += (childrens_user + childrens_system) * tick
                self.is_runnable |= fields[0] in b"RD"
        self._cpu_seconds = max(self._cpu_seconds, total)
        return self._cpu_seconds

    def memory_bytes(self) -> int:
        total = 0
        for process in self._processes():
            # A process's first thread may have ended, and then shows no memory.
            for thread in self._list(f"{process}/task")[-1:]:
                status = self._read(f"{process}/task/{thread}/status")
                total += 1024 * sum(map(int, _MEMORY.findall(status)))
        for folder in ("/tmp", HOME):
            with suppress(OSError):
                disk = os.statvfs(f"/proc/self/fd/{self._proc}/1/root{folder}")
                if not disk.f_flag & os.ST_RDONLY:
                    total += _FILE_BYTES * (disk.f_files - disk.f_ffree)
        return total

    def _processes(self) -> list[str]:
        if self._proc is None:
            with suppress(OSError, ValueError):
                self._open_proc()
        return [] if self._proc is None else list(filter(str.isdigit, self._list("")))

    def _open_proc(self) -> None:
        info = json.loads(os.pread(self.info_fd, 4096, 0))
        proc = os.open(f"/proc/{info['child-pid']}/root/proc", os.O_RDONLY)
        try:
            # Until the sandbox has changed its root, this is the whole machine's /proc.
            if os.stat("1/ns/pid", dir_fd=proc).st_ino == info["pid-namespace"]:
                self._proc = os.dup(proc)
        finally:
            os.close(proc)

    def _read(self, path: str) -> bytes:
        with suppress(OSError):  # The process has just gone.
            file = os.open(path, os.O_RDONLY, dir_fd=self._proc)
            try:
                return os.read(file, 4096)
            finally:
                os.close(file)
        return b""

    def _list(self, path: str) -> list[str]:
        with suppress(OSError):
            return os.listdir(f"/proc/self/fd/{self._proc}/{path}")  # noqa: PTH208
        return []
