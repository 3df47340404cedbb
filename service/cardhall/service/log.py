"""Another name for cardhall.match.log, which programs written for release 0.1 import."""

from cardhall.match.log import (
    Decision,
    LogError,
    log_lines,
    positions_of,
    read_decisions,
    read_logs,
    verify,
)

__all__ = [
    "Decision",
    "LogError",
    "log_lines",
    "positions_of",
    "read_decisions",
    "read_logs",
    "verify",
]
