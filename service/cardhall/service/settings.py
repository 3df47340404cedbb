"""How a server is set up, and what can be checked before it starts."""

import errno
import os
import socket
import ssl
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from cardhall.service.errors import StartupError
from cardhall.service.limits import Limits

_WEB_FOLDER = Path(__file__).with_name("web")


@dataclass(frozen=True)
class Settings:
    """What the flags of `cardhall serve` say.

    >>> settings = Settings("games.db", host="::1", http_port=8080, limits=Limits(streams=100))
    >>> settings.address(settings.port)
    '[::1]:50051'
    """

    db: str | Path = "cardhall.db"
    host: str = "127.0.0.1"
    port: int = 50051  # 0 takes any free port.
    http_port: int | None = None  # None serves no HTTP.
    open_to_all: bool = False
    tls_cert: Path | None = None
    tls_key: Path | None = None
    limits: Limits = field(default_factory=Limits)
    allowed_origins: tuple[str, ...] = ()  # Other sites whose pages may call, or "*".
    allowed_hosts: tuple[str, ...] = ()  # Other names by which a loopback server may be reached.
    web_folder: Path = _WEB_FOLDER  # Served at /, if it exists.
    trusted_proxies: tuple[str, ...] = ()  # Addresses or networks whose X-Forwarded-For is true.
    keep_matches: timedelta | None = None  # How long after their end. None is for ever.

    def __post_init__(self) -> None:
        if self.keep_matches is not None and self.keep_matches < timedelta(seconds=1):
            raise ValueError(f"keep_matches must be a second or more, not {self.keep_matches}")

    def address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"

    def is_loopback(self) -> bool:
        return all(ip_address(address[0]).is_loopback for _, address in self._resolve(self.port))

    def check_ports(self) -> None:
        """Fail before the database is opened, and perhaps migrated."""
        self.tls_context("h2")
        for port, flag in [(self.port, "--port"), (self.http_port, "--http-port")]:
            for listener in [] if port is None else self.listen(port, flag):
                listener.close()

    def listen(self, port: int, flag: str) -> list[socket.socket]:
        """A socket for each address of the host, all on one port."""
        (family, address), *others = self._resolve(port)
        try:
            listeners = [_listener(family, address)]
        except OSError as error:
            why = os.strerror(error.errno or errno.EINVAL)
            if error.errno == errno.EADDRINUSE:
                why = f"the port is in use; stop what holds it, or choose another with {flag}"
            raise StartupError(f"cannot listen on {self.address(port)}: {why}") from None
        port = listeners[0].getsockname()[1]
        for family, (host, _, *scope) in others:
            with suppress(OSError):  # "localhost" may name ::1 on a machine with no IPv6.
                listeners.append(_listener(family, (host, port, *scope)))
        return listeners

    def tls_context(self, protocol: str) -> ssl.SSLContext | None:
        if self.tls_cert is None and self.tls_key is None:
            return None
        if self.tls_cert is None or self.tls_key is None:
            raise StartupError("TLS needs both --tls-cert and --tls-key")
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.set_alpn_protocols([protocol])
        try:
            for file in (self.tls_cert, self.tls_key):
                file.open("rb").close()  # OpenSSL would not say which it cannot read.
            context.load_cert_chain(self.tls_cert, self.tls_key, "")
        except ssl.SSLError:
            files = f"{self.tls_cert} and {self.tls_key}"
            raise StartupError(
                f"{files} are not a PEM certificate and its unencrypted key"
            ) from None
        except OSError as error:
            raise StartupError(f"cannot read {error.filename}: {error.strerror}") from None
        return context

    def _resolve(self, port: int) -> list[tuple[socket.AddressFamily, tuple[Any, ...]]]:
        try:
            found = socket.getaddrinfo(self.host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise StartupError(f"cannot listen on {self.host!r}: there is no such host") from None
        return [(family, address) for family, _, _, _, address in found]


def _listener(family: socket.AddressFamily, address: tuple[Any, ...]) -> socket.socket:
    both = address[0] == "::" and socket.has_dualstack_ipv6()
    return socket.create_server(address, family=family, dualstack_ipv6=both)
