"""A server's own logger. Nothing is configured for the whole process."""

import sys
from typing import TextIO

import structlog
from structlog.typing import FilteringBoundLogger as Logger
from structlog.typing import Processor

__all__ = ["Logger", "make_logger"]


def make_logger(level: str = "info", stream: TextIO | None = None) -> Logger:
    """Readable on a terminal, and a JSON object a line anywhere else."""
    stream = stream or sys.stderr
    steps: list[Processor] = [structlog.processors.add_log_level]
    if stream.isatty():
        steps += [
            structlog.processors.TimeStamper("%H:%M:%S", utc=False),
            # Values are escaped, and tracebacks leave out locals, which can hold seeds and tokens.
            structlog.dev.ConsoleRenderer(
                repr_native_str=True, exception_formatter=structlog.dev.plain_traceback
            ),
        ]
    else:
        steps += [
            structlog.processors.TimeStamper("iso"),
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer(),
        ]
    wrapper = structlog.make_filtering_bound_logger(level)
    logger: Logger = structlog.wrap_logger(_Output(stream), steps, wrapper).bind()
    return logger


class _Output:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def msg(self, line: str) -> None:
        try:
            self._stream.write(line + "\n")
            self._stream.flush()
        except OSError:
            pass  # A full disk or a closed pipe under the log must not stop play.

    debug = info = warning = error = critical = msg
