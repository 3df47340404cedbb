"""A program in a sandbox, which runs only while it is waited for."""

import asyncio
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Final, Self

from cardhall.processes.bot_process import CannotStart, describe_exit
from cardhall.processes.sandbox.bubblewrap import MEGABYTE, Sandbox
from cardhall.processes.sandbox.meter import Meter
from cardhall.processes.sandbox.system_calls import seccomp_filter

IDLE_SECONDS = 5.0

_WATCH_SECONDS: Final = 0.025
_FROZEN_WATCH_SECONDS: Final = 0.25
_OUT_OF_CPU: Final = "ran out of CPU time"
_KEPT_ERRORS: Final = 2**16
_JAVAS_NOTICE: Final = re.compile(rb"^Picked up JAVA_TOOL_OPTIONS.*\n", re.MULTILINE)


class Stopped(Exception):
    """Why a program is no longer running, in words that follow its name."""


class OutOfTime(Stopped):
    pass


class Idle(OutOfTime):
    """It was waiting, and not working."""


def wall_seconds(cpu_seconds: float) -> float:
    """How long a program may take over that much work, on a machine that is busy."""
    return 10 * cpu_seconds + 10


class Confined:
    """Its processes share one process group, which they cannot leave.

    async with Confined(Sandbox(), folder, ["./run"]) as program:
        await program.run(b"a line\\n", until=lambda: b"\\n" in program.output, cpu_seconds=1)
    """

    def __init__(
        self, sandbox: Sandbox, folder: Path, program: Sequence[str], is_build: bool = False
    ) -> None:
        self.output = bytearray()  # Whoever reads this removes what it has read.
        self.cpu_seconds = 0.0  # As of the end of the latest run.
        self._limits = limits = sandbox.limits
        self._loop = asyncio.get_running_loop()
        self._errors, self._unsent = bytearray(), b""
        # A build sends what it has made as its output.
        self._most_output = (limits.output_mb + 2 * limits.disk_mb * is_build) * MEGABYTE
        self._printed = 0
        self._stopped: Stopped | None = None
        self._changed = asyncio.Event()
        self._exited = asyncio.Event()
        self._meter = Meter()
        self._cpu_limit = self._wall_deadline = inf  # Of the run under way.
        self._is_running, self._last_work = False, (0.0, 0.0)
        with os.fdopen(os.memfd_create("filter"), "wb") as rules:
            os.pwrite(rules.fileno(), seccomp_filter(is_build), 0)
            files = rules.fileno(), self._meter.info_fd
            self._process = subprocess.Popen(
                sandbox.command(folder, program, is_build, *files),
                env=sandbox.environment(),
                cwd="/",
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                pass_fds=files,
                start_new_session=True,
            )
        pipes = self._process.stdin, self._process.stdout, self._process.stderr
        self._pipes = [pipe for pipe in pipes if pipe]
        self._input, output, errors = (pipe.fileno() for pipe in self._pipes)
        self._sinks = {output: self.output, errors: self._errors}
        for pipe in self._pipes:
            os.set_blocking(pipe.fileno(), False)
            os.fchmod(pipe.fileno(), 0o666)  # Or another user could not open /dev/stderr.
        for source in self._sinks:
            self._loop.add_reader(source, self._read, source)
        self._exit_fd = os.pidfd_open(self._process.pid)
        self._loop.add_reader(self._exit_fd, self._note_exit)
        self._measured_at = self._loop.time()
        self._watchdog = self._loop.call_later(_WATCH_SECONDS, self._watch)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        self.stop(Stopped("was ended"))
        await self._exited.wait()

    @property
    def status(self) -> int | None:
        return self._process.returncode

    @property
    def errors(self) -> bytes:
        """The end of its standard error."""
        return _JAVAS_NOTICE.sub(b"", self._errors)

    async def run(self, line: bytes, until: Callable[[], bool], cpu_seconds: float) -> None:
        """Sends the line, and lets it work until the condition holds. Raises Stopped."""
        now = self._loop.time()
        self._cpu_limit = self.cpu_seconds + cpu_seconds
        self._wall_deadline = now + wall_seconds(cpu_seconds)
        self._is_running, self._last_work = True, (self.cpu_seconds, now)
        self._unsent += line
        if not self._stopped:
            self._write()
            self._signal(signal.SIGCONT)
        try:
            while not until():
                if self._stopped and self._exited.is_set():
                    raise self._stopped
                self._changed.clear()
                await self._changed.wait()
        finally:
            self._is_running = False
            self._signal(signal.SIGSTOP)
            if not self._exited.is_set():
                self.cpu_seconds = self._meter.cpu_seconds()
        if self.cpu_seconds > self._cpu_limit:
            self.stop(late := OutOfTime(_OUT_OF_CPU))
            raise late

    def stop(self, why: Stopped) -> None:
        self._stopped = self._stopped or why
        self._signal(signal.SIGKILL)

    def _signal(self, number: int) -> None:
        if self.status is None:  # Until it is waited for, no other process can take its id.
            os.killpg(self._process.pid, number)

    def _watch(self) -> None:
        self._watchdog = self._loop.call_later(_WATCH_SECONDS, self._watch)
        if not self._is_running:
            self._signal(signal.SIGSTOP)  # In case it has found a way to wake.
            if self._loop.time() < self._measured_at + _FROZEN_WATCH_SECONDS:
                return
        self._measured_at = self._loop.time()
        if self._meter.memory_bytes() > self._limits.memory_mb * MEGABYTE:
            self.stop(Stopped(f"used more than {self._limits.memory_mb} MB of memory"))
        if self._is_running:
            self._check_clocks()

    def _check_clocks(self) -> None:
        used, now = self._meter.cpu_seconds(), self._loop.time()
        if self._meter.is_runnable or used > self._last_work[0]:
            self._last_work = used, now
        if used > self._cpu_limit:
            self.stop(OutOfTime(_OUT_OF_CPU))
        elif now > self._wall_deadline:
            self.stop(OutOfTime("passed the limit on wall time"))
        elif now > self._last_work[1] + IDLE_SECONDS:
            self.stop(Idle(f"did nothing for {IDLE_SECONDS:g} seconds"))

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._input, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent = b""
        if self._unsent:
            self._loop.add_writer(self._input, self._write)
        else:
            self._loop.remove_writer(self._input)

    def _read(self, source: int) -> None:
        with suppress(BlockingIOError):
            if not (chunk := os.read(source, MEGABYTE)):
                self._loop.remove_reader(source)
            self._printed += len(chunk)
            if self._printed > self._most_output:
                self.stop(Stopped(f"printed more than {self._most_output // MEGABYTE} MB"))
            else:
                self._sinks[source] += chunk
                del self._errors[:-_KEPT_ERRORS]
                self._changed.set()

    def _note_exit(self) -> None:
        self._signal(signal.SIGKILL)  # Whatever it left behind.
        self.cpu_seconds = self._meter.cpu_seconds()
        self.stop(Stopped(describe_exit(self._process.wait())))
        self._watchdog.cancel()
        for source in self._sinks:
            self._read(source)
            self._loop.remove_reader(source)
        self._loop.remove_writer(self._input)
        self._loop.remove_reader(self._exit_fd)
        for pipe in self._pipes:
            pipe.close()
        self._meter.close()
        os.close(self._exit_fd)
        self._exited.set()
        self._changed.set()


async def check_sandbox(sandbox: Sandbox, folder: Path) -> None:
    """Raises CannotStart unless a program can be confined and measured here."""
    try:
        if sys.platform != "linux":
            raise OSError("this is not Linux")
        async with Confined(sandbox, folder, ["cat"]) as probe:
            try:
                await probe.run(b"\n", lambda: bool(probe.output), 10)
            except Stopped as stopped:
                raise OSError(probe.errors.decode(errors="replace").strip() or stopped) from None
            if not probe.cpu_seconds:
                raise OSError("its CPU time cannot be read")
    except OSError as error:
        raise CannotStart(
            f"submissions run only in a sandbox, and none can be made here ({error}). It needs "
            "Linux 5.14, user namespaces and bubblewrap 0.8 or newer: "
            "sudo apt install bubblewrap libseccomp2 util-linux"
        ) from None
