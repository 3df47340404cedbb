"""Handed-in bots: reading them as they arrive, building them, and asking them for moves."""

from cardhall.client._lines import NO_MOVE, TurnWriter, WrongAnswer
from cardhall.processes.submissions.building import Build, Builder
from cardhall.processes.submissions.reading import BrokenSubmission
from cardhall.processes.submissions.seat import CpuClock, SandboxedSeat

__all__ = [
    "NO_MOVE",
    "BrokenSubmission",
    "Build",
    "Builder",
    "CpuClock",
    "SandboxedSeat",
    "TurnWriter",
    "WrongAnswer",
]
