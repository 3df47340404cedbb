"""What a confined program can see and use, as a command line for bubblewrap."""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Final

MEGABYTE: Final = 2**20
HOME: Final = "/bot"
SOURCE: Final = "/source"

_NOBODY: Final = 65534
_OPEN_FILES: Final = 256
_SYSTEM: Final = "usr bin sbin lib lib32 lib64 etc/alternatives etc/ld.so.cache etc/java*"


@dataclass(frozen=True)
class SandboxLimits:
    memory_mb: int = 1024
    processes: int = 64  # Threads count too.
    disk_mb: int = 128
    output_mb: int = 8
    build_seconds: float = 120


@dataclass(frozen=True)
class Sandbox:
    limits: SandboxLimits = SandboxLimits()
    private: Sequence[str] = ()  # Folders that stay unseen even if they lie among the system's.

    def command(
        self, folder: Path, program: Sequence[str], is_build: bool, filter_fd: int, info_fd: int
    ) -> list[str]:
        """The folder is read-only: at HOME, or for a build at SOURCE, with HOME empty."""
        limits = self.limits
        scratch = ["--size", str(limits.disk_mb * MEGABYTE), "--tmpfs"]
        return [
            *_without_root(),
            _program("bwrap"),
            *("--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent"),
            *("--uid", str(_NOBODY), "--gid", str(_NOBODY), "--hostname", "sandbox"),
            *("--seccomp", str(filter_fd), "--info-fd", str(info_fd)),
            *_system_files(),
            *self._masks(),
            *("--proc", "/proc", *_devices(), *scratch, "/tmp"),
            *("--ro-bind", str(folder), SOURCE if is_build else HOME),
            *([*scratch, HOME] if is_build else []),
            *("--remount-ro", "/", "--chdir", HOME, "--"),
            # Set inside, the limit on processes counts this sandbox's and not all of the user's.
            *("prlimit", f"--nproc={limits.processes + 1}", f"--nofile={_OPEN_FILES}", "--core=0"),
            f"--data={2 * limits.memory_mb * MEGABYTE}",  # For the moments between measurements.
            *("--", *program),
        ]

    def environment(self) -> dict[str, str]:
        # Left alone, these runtimes size their heaps and thread pools by the whole machine.
        java = f"-XX:MaxRAM={self.limits.memory_mb}m -XX:MaxRAMPercentage=70"
        return {
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "HOME": "/tmp",
            "LANG": "C.UTF-8",
            "PYTHONUNBUFFERED": "1",
            "OMP_NUM_THREADS": "1",
            "GOMAXPROCS": "1",
            "JAVA_TOOL_OPTIONS": f"{java} -XX:ActiveProcessorCount=1",
        }

    def _masks(self) -> Iterator[str]:
        folders = {Path(it).resolve() for it in self.private}
        shown = {it for it in folders if not set(_system_paths()).isdisjoint(it.parents)}
        for folder in shown:
            if folder.is_dir() and shown.isdisjoint(folder.parents):
                yield from ("--tmpfs", str(folder), "--remount-ro", str(folder))


def give_to_sandbox(folder: Path) -> None:
    """Lets bubblewrap into a folder that is closed to other users."""
    if _is_root():
        os.chown(folder, _NOBODY, _NOBODY)


def _is_root() -> bool:
    return os.name == "posix" and os.getuid() == 0


def _without_root() -> list[str]:
    """No limit on processes binds root, whatever it is called in the sandbox."""
    if not _is_root():
        return []
    return [_program("setpriv"), f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"]


def _program(name: str) -> str:
    return _find(name, os.environ.get("PATH"))


@cache
def _find(name: str, path: str | None) -> str:
    if found := shutil.which(name, path=path):
        return found
    raise FileNotFoundError(f"there is no program {name}")


@cache
def _system_paths() -> list[Path]:
    return [path for pattern in _SYSTEM.split() for path in sorted(Path("/").glob(pattern))]


@cache
def _system_files() -> list[str]:
    words: list[str] = []
    for path in _system_paths():
        source = ("--symlink", path.readlink()) if path.is_symlink() else ("--ro-bind", path)
        words += map(str, [*source, path])
    return words


def _devices() -> Iterator[str]:
    # /dev/full reads as zeros too, and cannot be mapped as memory that nobody is charged for.
    for name, source in {"null": "null", "zero": "full", "urandom": "urandom"}.items():
        yield from ("--dev-bind", f"/dev/{source}", f"/dev/{name}")
    links = {"random": "urandom", "shm": "/tmp", "fd": "/proc/self/fd"}
    links |= {"stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"}
    for name, target in links.items():
        yield from ("--symlink", target, f"/dev/{name}")
