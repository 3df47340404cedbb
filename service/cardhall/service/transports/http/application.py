"""What answers each path."""

from collections.abc import Awaitable, Callable
from email.utils import formatdate
from functools import lru_cache, partial
from http import HTTPStatus
from pathlib import Path
from time import time
from typing import Final

from prometheus_client.exposition import choose_encoder
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import request_response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cardhall.match.refusals import server_fault
from cardhall.service.runtime.context import Runtime
from cardhall.service.transports.http.errors import HttpRefusal
from cardhall.service.transports.http.origins import PREFLIGHT_HEADERS, Origins

_EVERY_RESPONSE: Final = [
    (
        b"content-security-policy",
        b"default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "
        b"object-src 'none'",
    ),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"vary", b"Origin, Accept-Encoding"),
]
_NEVER_CACHE: Final = b"cache-control", b"no-store"
_CACHE_BUT_ASK: Final = b"cache-control", b"no-cache"


def make_application(
    runtime: Runtime, rpc: ASGIApp, origins: Origins, web_folder: Path
) -> Callable[[Scope, Receive, Send], Awaitable[None]]:
    pages = None
    if web_folder.is_dir():
        files = StaticFiles(directory=web_folder, html=True)
        pages = GZipMiddleware(files, minimum_size=0, compresslevel=6)
    return _Application(runtime, origins, rpc, pages)


class _Application:
    """Checks the origin, picks what answers, adds the security headers and answers any failure."""

    def __init__(
        self, runtime: Runtime, origins: Origins, rpc: ASGIApp, pages: ASGIApp | None
    ) -> None:
        self._log = runtime.log
        self._origins = origins
        self._rpc, self._pages = rpc, pages
        self._reports = {
            b"/healthz": request_response(partial(_health, runtime)),
            b"/metrics": request_response(partial(_metrics, runtime)),
        }

    def _route(self, scope: Scope) -> ASGIApp | None:
        """By the path as it was sent, so that no other spelling gets past a proxy that hides it."""
        path = scope["raw_path"]
        if path.startswith(b"/cardhall.v1."):
            return self._rpc
        return self._reports.get(path, self._pages) if scope["method"] in ("GET", "HEAD") else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        cors: list[tuple[bytes, bytes]] = []
        route, started = self._route(scope), False

        def send_with_headers(message: Message) -> Awaitable[None]:
            nonlocal started
            if not started:
                started = True
                caching = _CACHE_BUT_ASK if route and route is self._pages else _NEVER_CACHE
                date = _date_header(int(time()))
                message["headers"] = [date, *message["headers"], *_EVERY_RESPONSE, caching, *cors]
            return send(message)

        try:
            cors = self._origins.admit(scope)
            if scope["method"] != "OPTIONS":
                if route is None:
                    raise HTTPException(HTTPStatus.NOT_FOUND)
                await route(scope, receive, send_with_headers)
                return
            response = Response(status_code=HTTPStatus.NO_CONTENT, headers=PREFLIGHT_HEADERS)
        except HttpRefusal as refusal:
            response = refusal.response
        except HTTPException:
            message = (
                f"nothing answers {scope['method']} {scope['path'][:200]}; "
                "a call's path is like /cardhall.v1.GameService/ListGames"
            )
            response = HttpRefusal(HTTPStatus.NOT_FOUND, "unimplemented", message).response
        except Exception:
            self._log.exception("request failed", path=scope["path"][:100])
            status = HTTPStatus.INTERNAL_SERVER_ERROR
            response = HttpRefusal(status, "internal", server_fault().message).response
        if not started:
            await response(scope, receive, send_with_headers)


@lru_cache(1)
def _date_header(seconds: int) -> tuple[bytes, bytes]:
    return b"date", formatdate(seconds, usegmt=True).encode()


async def _health(runtime: Runtime, request: Request) -> Response:
    if not runtime.healthy:
        why = "is shutting down" if runtime.closing else "cannot write to its database"
        raise HttpRefusal(HTTPStatus.SERVICE_UNAVAILABLE, "unavailable", f"the server {why}")
    return PlainTextResponse("ok\n")


async def _metrics(runtime: Runtime, request: Request) -> Response:
    encode, content_type = choose_encoder(request.headers.get("accept", ""))
    return Response(encode(runtime.metrics.registry), headers={"content-type": content_type})
