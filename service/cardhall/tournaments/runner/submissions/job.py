"""What the process that plays the submissions is told."""

from dataclasses import dataclass
from pathlib import Path

from cardhall.processes.sandbox import Sandbox
from cardhall.processes.submissions.building import Builder
from cardhall.tournaments.files.submissions import Submissions


@dataclass(frozen=True)
class Job:
    submissions: Submissions
    builds: str  # The folder that they are built in.
    private: list[str]  # Folders that no sandbox may show.
    folder: str  # The tournament's.
    restarts: int

    @property
    def builder(self) -> Builder:
        return Builder(Sandbox(self.submissions.limits, self.private), Path(self.builds))
