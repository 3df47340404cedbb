"""What answers each path."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Any, Final

from prometheus_client.exposition import choose_encoder

from cardhall.service.api.backend import Backend
from cardhall.service.api.routes import Route
from cardhall.service.errors import server_fault
from cardhall.service.settings import Settings
from cardhall.service.transports.http.exchange import AsgiSend, Exchange, HttpRefusal
from cardhall.service.transports.http.origins import PREFLIGHT_HEADERS, Origins
from cardhall.service.transports.http.pages import pages_in
from cardhall.service.transports.http.rpc import Rpc

_EVERY_RESPONSE: Final = {
    "content-security-policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "
        "object-src 'none'"
    ),
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
    "vary": "Origin, Accept-Encoding",
}


class Site:
    """An ASGI application."""

    def __init__(self, backend: Backend, routes: list[Route], settings: Settings) -> None:
        self._house = backend.house
        self._origins = Origins(settings)
        self._rpc = Rpc(backend, routes)
        self._readable: dict[str, Callable[[Exchange], Awaitable[None]]] = {
            **{path: page.serve for path, page in pages_in(settings.web_folder).items()},
            "/healthz": self._health,
            "/metrics": self._metrics,
        }

    async def __call__(self, scope: Any, receive: Any, send: AsgiSend) -> None:
        exchange = Exchange(scope, receive, send)
        exchange.response_headers |= _EVERY_RESPONSE
        try:
            self._origins.admit(exchange)
            await self._dispatch(exchange)
        except HttpRefusal as refusal:
            await exchange.refuse(refusal)
        except Exception:
            self._house.log.exception("request failed", path=exchange.path[:100])
            if not exchange.started:
                status = HTTPStatus.INTERNAL_SERVER_ERROR
                await exchange.refuse(HttpRefusal(status, "internal", server_fault().message))

    async def _dispatch(self, exchange: Exchange) -> None:
        if exchange.method == "OPTIONS":
            await exchange.respond(HTTPStatus.NO_CONTENT, PREFLIGHT_HEADERS)
        elif exchange.path in self._rpc.methods:
            await self._rpc.serve(exchange)
        elif exchange.path in self._readable and exchange.method in ("GET", "HEAD"):
            await self._readable[exchange.path](exchange)
        else:
            message = (
                f"nothing answers {exchange.method} {exchange.path[:200]}; "
                f"a call's path is like {next(iter(self._rpc.methods))}"
            )
            raise HttpRefusal(HTTPStatus.NOT_FOUND, "unimplemented", message)

    async def _health(self, exchange: Exchange) -> None:
        if self._house.closing or not self._house.store.healthy:
            why = "is shutting down" if self._house.closing else "cannot write to its database"
            raise HttpRefusal(HTTPStatus.SERVICE_UNAVAILABLE, "unavailable", f"the server {why}")
        await exchange.respond(HTTPStatus.OK, {"content-type": "text/plain"}, b"ok\n")

    async def _metrics(self, exchange: Exchange) -> None:
        encode, content_type = choose_encoder(exchange.header("accept"))
        body = encode(self._house.metrics.registry)
        await exchange.respond(HTTPStatus.OK, {"content-type": content_type}, body)
