"""The web page's files. They are read at the start, so no request ever names a path on disk."""

import gzip
import hashlib
from functools import cached_property
from http import HTTPStatus
from pathlib import Path
from typing import Final

from cardhall.service.transports.http.exchange import Exchange

# Not `mimetypes`, whose answers depend on the machine: browsers refuse a script of the wrong type.
_CONTENT_TYPES: Final = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".ico": "image/x-icon",
    ".jpg": "image/jpeg",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".map": "application/json",
    ".mjs": "text/javascript; charset=utf-8",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".webmanifest": "application/manifest+json",
    ".webp": "image/webp",
    ".woff2": "font/woff2",
}


class Page:
    def __init__(self, path: Path) -> None:
        self._body = path.read_bytes()
        self._type = _CONTENT_TYPES.get(path.suffix, "application/octet-stream")
        self._tag = f'W/"{hashlib.sha256(self._body).hexdigest()[:20]}"'

    async def serve(self, exchange: Exchange) -> None:
        headers = {"etag": self._tag, "cache-control": "no-cache", "content-type": self._type}
        if self._tag in exchange.header("if-none-match"):
            await exchange.respond(HTTPStatus.NOT_MODIFIED, headers)
        elif "gzip" in exchange.header("accept-encoding") and self._type.startswith("text/"):
            await exchange.respond(
                HTTPStatus.OK, {**headers, "content-encoding": "gzip"}, self._zipped
            )
        else:
            await exchange.respond(HTTPStatus.OK, headers, self._body)

    @cached_property
    def _zipped(self) -> bytes:
        return gzip.compress(self._body, 6)


def pages_in(folder: Path) -> dict[str, Page]:
    """By URL path. Empty if there is no such folder."""
    files = (path for path in folder.rglob("*") if path.is_file())
    pages = {f"/{path.relative_to(folder).as_posix()}": Page(path) for path in files}
    if "/index.html" in pages:
        pages["/"] = pages["/index.html"]
    return pages
