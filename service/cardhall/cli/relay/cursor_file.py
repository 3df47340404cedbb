"""Where `cardhall feed` keeps its place between runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Final

from filelock import FileLock, Timeout

from cardhall.cli.failures import Failure
from cardhall.cli.terminal.output import check_writable, note, writing

_NAMED_FOR_NO_RECEIVER: Final = Path("cardhall-feed.cursor")  # As release 0.2 left it.


class CursorFile:
    """A cursor, and on a second line the receiver that has been sent everything up to it."""

    def __init__(self, path: Path | None, url: str | None) -> None:
        # A digest, because a URL can hold a secret.
        self._receiver = sha256(url.encode()).hexdigest()[:12] if url else ""
        self._is_default = path is None
        self._path = path or Path(f"cardhall-feed-{self._receiver}.cursor")

    @contextmanager
    def held(self, after: str | None) -> Iterator[str]:
        """Keeps other commands off the file. Gives `after`, or else the saved cursor."""
        check_writable(self._path)
        try:
            lock = FileLock(f"{self._path.resolve()}.lock").acquire(blocking=False)
        except Timeout:
            raise Failure(
                f"another cardhall feed is using {self._path}; give each its own --cursor-file"
            ) from None
        with lock:
            yield self._start(after)

    def save(self, cursor: str) -> None:
        with writing(self._path) as file:
            file.write(f"{cursor}\n{self._receiver}".strip() + "\n")

    def _start(self, after: str | None) -> str:
        unowned = _NAMED_FOR_NO_RECEIVER
        if self._is_default and not self._path.exists() and len(_words_in(unowned)) == 1:
            unowned.rename(self._path)
            note(f"going on from {unowned}, which is now {self._path}")
        cursor, receiver, *_ = *_words_in(self._path), "", ""
        if after is None and receiver not in ("", self._receiver):
            raise Failure(
                f"{self._path} keeps the place of another receiver; give this one its own "
                "--cursor-file, or take the file over with --after and the cursor on its first line"
            )
        start = cursor if after is None else after
        if start and cursor in ("", start):  # A mistyped --after must not replace a saved place.
            self.save(start)
        return start


def _words_in(path: Path) -> list[str]:
    return path.read_text("utf-8-sig", "replace").split() if path.exists() else []
