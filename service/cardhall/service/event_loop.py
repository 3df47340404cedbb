"""Running a server on uvloop, which makes its reading and writing cheaper, wherever that exists."""

import sys

if sys.platform == "win32":
    from asyncio import run
else:
    from uvloop import run

__all__ = ["run"]
