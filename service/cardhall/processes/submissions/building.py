"""From a submission to a folder that is ready to run."""

import asyncio
import os
import pickle
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from cardhall.processes.sandbox import Confined, Sandbox, Stopped
from cardhall.processes.sandbox.bubblewrap import HOME, SOURCE, give_to_sandbox
from cardhall.processes.submissions.reading import (
    BrokenSubmission,
    Files,
    no_run_script,
    read_build,
    read_submission,
)

# It builds on a disk of limited size, which is gone once the sandbox is.
_BUILD: Final = (
    f"cp -R {SOURCE}/. . && ./build </dev/null >&2 && cd {HOME} && tar -c --hard-dereference ."
)


def version_of(files: Files) -> str:
    digest = sha256()
    for name, data in sorted(files.items()):
        if not name.endswith("/"):  # Some zips list their folders, and some do not.
            digest.update(os.fsencode(name) + b"\0" + sha256(data).digest())
    return digest.hexdigest()[:12]


@contextmanager
def builds_folder() -> Iterator[Path]:
    """Not in the tournament's folder, which the sandbox's user may be unable to reach."""
    with TemporaryDirectory(prefix="cardhall-builds-") as folder:
        give_to_sandbox(Path(folder))
        yield Path(folder)


@dataclass(frozen=True)
class Build:
    folder: Path
    version: str


@dataclass(frozen=True)
class Builder:
    sandbox: Sandbox
    folder: Path

    async def build(self, submission: Path) -> Build:
        """Raises BrokenSubmission. Each version is built once, by whichever process is first."""
        files = await asyncio.to_thread(read_submission, submission, self.sandbox.limits.disk_mb)
        version = version_of(files)
        place = self.folder / sha256(os.fsencode(f"{submission.name}/{version}")).hexdigest()[:16]
        if (failure := place / "failure").exists():
            raise pickle.loads(failure.read_bytes())
        if not (built := place / "built").exists():
            shutil.rmtree(place, ignore_errors=True)
            place.mkdir()
            try:
                if "build" in files:
                    await asyncio.to_thread(_write, files, place / "source", "build")
                    files = await self._run_build(place / "source")
                await asyncio.to_thread(_write, files, place / "new", "run")
            except BrokenSubmission as broken:
                failure.write_bytes(pickle.dumps(broken))
                raise
            (place / "new").rename(built)
        return Build(built, version)

    async def _run_build(self, source: Path) -> Files:
        limits = self.sandbox.limits
        async with Confined(self.sandbox, source, ["sh", "-c", _BUILD], is_build=True) as build:
            try:
                await build.run(b"", lambda: build.status == 0, limits.build_seconds)
            except Stopped as stopped:
                broken = BrokenSubmission(f"failed to build: it {stopped}")
                broken.printed = build.errors
                raise broken from None
        return await asyncio.to_thread(read_build, bytes(build.output), limits.disk_mb)


def _write(files: Files, folder: Path, script: str) -> None:
    """Every file can be run, since zips and Windows lose that bit."""
    if script not in files:
        raise no_run_script(files)
    _check_interpreter(script, files[script])
    try:
        for name, data in files.items():
            path = folder / name
            (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
            if not name.endswith("/"):
                path.write_bytes(data)
    except (OSError, ValueError) as error:
        why = error.strerror if isinstance(error, OSError) else error
        raise BrokenSubmission(f"cannot be unpacked at {name!r:.80}: {why}") from None
    for path in (folder.parent, folder, *folder.rglob("*")):
        path.chmod(0o755)


def _check_interpreter(name: str, script: bytes) -> None:
    """Linux would say only that the script itself was not found."""
    named = re.match(rb"#![ \t]*(/[^\s\0]{1,200})", script)
    path = os.fsdecode(named[1]) if named else "/bin/sh"
    if not (path.startswith(("/usr/", "/bin/")) and shutil.which(path)):
        raise BrokenSubmission(
            f"begins its {name} script with {path!r:.60}, which is not here; "
            "use #!/bin/sh or #!/usr/bin/env"
        )
