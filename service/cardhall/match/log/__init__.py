"""Log files: reading, writing, verifying and studying them. None of it needs a server."""

from cardhall.match.log.decisions import Decision, read_decisions
from cardhall.match.log.errors import LogError
from cardhall.match.log.matches import LoggedMatch, read_matches
from cardhall.match.log.reading import read_logs
from cardhall.match.log.verifying import positions_of, verify
from cardhall.match.log.writing import log_lines

__all__ = [
    "Decision",
    "LogError",
    "LoggedMatch",
    "log_lines",
    "positions_of",
    "read_decisions",
    "read_logs",
    "read_matches",
    "verify",
]
