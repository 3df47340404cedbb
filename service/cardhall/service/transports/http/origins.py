"""Keeping other sites' pages away from a server, which may trust whoever can reach it."""

import re
from http import HTTPStatus
from ipaddress import ip_address
from typing import Final

from cardhall.service.settings import Settings
from cardhall.service.transports.http.exchange import Exchange, HttpRefusal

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

    def admit(self, exchange: Exchange) -> None:
        host, origin = exchange.header("host").lower(), exchange.header("origin").lower()
        self._check_host(re.sub(r":[0-9]*$", "", host))
        # The scheme is left out, since a proxy in front may have ended TLS.
        if not origin or origin.partition("://")[2] == host:
            return
        if origin not in self._origins and "*" not in self._origins:
            raise _forbidden(f"pages from {origin[:200]} may not call this server", "origin")
        exchange.response_headers |= {
            "access-control-allow-origin": origin,
            "access-control-expose-headers": "*",
        }

    def _check_host(self, name: str) -> None:
        """Any site can point a name of its own at 127.0.0.1, and so be of the same origin."""
        if self._loopback and name not in self._hosts and not _is_loopback_address(name):
            raise _forbidden(f"this server is on loopback, and is not {name[:200]!r}", "host")


def _is_loopback_address(name: str) -> bool:
    try:
        return ip_address(name.strip("[]")).is_loopback
    except ValueError:
        return False


def _forbidden(problem: str, flag: str) -> HttpRefusal:
    message = f"{problem}; `cardhall serve --allow-{flag}` would allow it"
    return HttpRefusal(HTTPStatus.FORBIDDEN, "permission_denied", message)
