"""Keeping other sites' pages away from a server, which may trust whoever can reach it."""

import re
from functools import lru_cache
from http import HTTPStatus
from ipaddress import ip_address
from typing import Final

from starlette.types import Scope

from cardhall.service.settings import Settings
from cardhall.service.transports.http.errors import HttpRefusal

PREFLIGHT_HEADERS: Final = {
    "access-control-allow-methods": "GET, POST",
    # The wildcard does not cover "authorization".
    "access-control-allow-headers": "authorization, *",
    "access-control-max-age": "7200",
}


class Origins:
    def __init__(self, settings: Settings) -> None:
        self._origins = settings.allowed_origins
        self._hosts = {"localhost", settings.host.lower(), *settings.allowed_hosts}
        self._loopback = settings.is_loopback()
        self._admit = lru_cache(256)(self._check)

    def admit(self, scope: Scope) -> list[tuple[bytes, bytes]]:
        """The CORS headers for a request's response, or an HttpRefusal."""
        headers = dict(scope["headers"])
        host, origin = headers.get(b"host", b""), headers.get(b"origin", b"")
        return self._admit(host, origin, headers.get(b"sec-fetch-site"), scope["server"][1])

    def _check(
        self, host_header: bytes, origin_header: bytes, fetch_site: bytes | None, port: int
    ) -> list[tuple[bytes, bytes]]:
        host, origin = (it.decode("latin-1").lower() for it in (host_header, origin_header))
        self._check_host(_without_port(host))
        if not origin or _is_own(origin, host, fetch_site, port):
            return []
        if origin not in self._origins and "*" not in self._origins:
            raise _forbidden(f"pages from {origin[:200]} may not call this server", "origin")
        return [
            (b"access-control-allow-origin", origin_header),
            (b"access-control-expose-headers", b"*"),
        ]

    def _check_host(self, name: str) -> None:
        """Any site can point a name of its own at 127.0.0.1, and so be of the same origin."""
        if self._loopback and name not in self._hosts and not _is_loopback_address(name):
            raise _forbidden(f"this server is on loopback, and is not {name[:200]!r}", "host")


def _is_own(origin: str, host: str, fetch_site: bytes | None, port: int) -> bool:
    """Whether the page came from this server, perhaps through a proxy that changed Host."""
    origin_host = origin.partition("://")[2]  # The proxy may have ended TLS.
    if origin_host == host:
        return True
    if fetch_site is not None:  # The browser's own word, which no page can set.
        return fetch_site == b"same-origin"
    # Host lacks this server's port only if a proxy took it off, as nginx's $host does.
    return port not in (80, 443) and _without_port(origin_host) == host


def _without_port(host: str) -> str:
    return re.sub(r":[0-9]*$", "", host)


def _is_loopback_address(name: str) -> bool:
    try:
        return ip_address(name.strip("[]")).is_loopback
    except ValueError:
        return False


def _forbidden(problem: str, flag: str) -> HttpRefusal:
    message = f"{problem}; `cardhall serve --allow-{flag}` would allow it"
    return HttpRefusal(HTTPStatus.FORBIDDEN, "permission_denied", message)
