"""Log files: reading, writing, verifying and studying them. None of it needs a server."""

from cardhall.service.log.decisions import Decision, read_decisions
from cardhall.service.log.errors import LogError
from cardhall.service.log.reading import read_logs
from cardhall.service.log.verifying import positions_of, verify
from cardhall.service.log.writing import log_lines

__all__ = [
    "Decision",
    "LogError",
    "log_lines",
    "positions_of",
    "read_decisions",
    "read_logs",
    "verify",
]
