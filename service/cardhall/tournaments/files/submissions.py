"""A folder of handed-in bots, and the terms on which they play."""

import os
import unicodedata
from dataclasses import astuple, dataclass
from itertools import count
from pathlib import Path
from typing import Final

from cardhall.processes.sandbox import SandboxLimits
from cardhall.processes.submissions.building import version_of
from cardhall.processes.submissions.reading import (
    SCRIPTS,
    BrokenSubmission,
    is_clutter,
    read_submission,
)
from cardhall.processes.submissions.seat import CpuClock

_LONGEST_NAME: Final = 90


@dataclass(frozen=True)
class Submissions:
    path: str  # A folder of them, or just one.
    clock: CpuClock
    limits: SandboxLimits
    other_names: list[str]  # Of the built-in bots that they meet.

    def by_name(self) -> dict[str, Path]:
        """Those that are there now."""
        found: dict[str, Path] = {}
        for path in filter(_is_submission, self._listing()):
            text = os.fsencode(path.name if path.is_dir() else path.stem).decode(errors="replace")
            stem = " ".join(unicodedata.normalize("NFC", text)[:_LONGEST_NAME].split()) or "bot"
            names = (f"{stem} ({copy})" if copy > 1 else stem for copy in count(1))
            found[next(it for it in names if it not in found and it not in self.other_names)] = path
        return found

    def left_out(self) -> list[Path]:
        return [path for path in self._listing() if not _is_submission(path)]

    def identity(self, with_contents: bool) -> list[object]:
        """What must stay the same for a tournament to be resumed."""
        found = self.by_name() if with_contents else {}
        versions = {name: self._version(path) for name, path in found.items()}
        return [self.path, astuple(self.clock), astuple(self.limits), versions]

    def _version(self, path: Path) -> str:
        try:
            return version_of(read_submission(path, self.limits.disk_mb))
        except BrokenSubmission as broken:
            return str(broken)

    def _listing(self) -> list[Path]:
        path = Path(self.path)
        if not path.is_dir() or any((path / script).is_file() for script in SCRIPTS):
            return [path]
        return sorted(it for it in path.iterdir() if not (it.name[0] == "." or is_clutter(it.name)))


def _is_submission(path: Path) -> bool:
    return path.is_dir() or (path.suffix.lower() == ".zip" and path.is_file())
