"""How a server is set up, and what can be checked before it starts."""

import errno
import socket
import ssl
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from cardhall.service.errors import StartupError
from cardhall.service.limits import Limits


@dataclass(frozen=True)
class Settings:
    db: str | Path = "cardhall.db"
    host: str = "127.0.0.1"
    port: int = 50051  # 0 takes any free port.
    http_port: int | None = None  # None serves no HTTP.
    open_to_all: bool = False
    tls_cert: Path | None = None
    tls_key: Path | None = None
    limits: Limits = field(default_factory=Limits)

    def address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"

    def is_loopback(self) -> bool:
        return all(ip_address(address[0]).is_loopback for _, address in self._resolve(self.port))

    def check_port(self, port: int, flag: str) -> None:
        """Fail with the system's reason, which gRPC would not give."""
        family, address = self._resolve(port)[0]
        with socket.socket(family) as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(address)
            except OSError as error:
                why = error.strerror
                if error.errno == errno.EADDRINUSE:
                    why = f"the port is in use; stop what holds it, or choose another with {flag}"
                raise StartupError(f"cannot listen on {self.address(port)}: {why}") from None

    def tls_key_and_chain(self) -> tuple[bytes, bytes] | None:
        if self.tls_cert is None and self.tls_key is None:
            return None
        if self.tls_cert is None or self.tls_key is None:
            raise StartupError("TLS needs both --tls-cert and --tls-key")
        try:
            pair = self.tls_key.read_bytes(), self.tls_cert.read_bytes()
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.tls_cert, self.tls_key, "")
        except ssl.SSLError:
            files = f"{self.tls_cert} and {self.tls_key}"
            raise StartupError(
                f"{files} are not a PEM certificate and its unencrypted key"
            ) from None
        except OSError as error:
            raise StartupError(f"cannot read {error.filename}: {error.strerror}") from None
        return pair

    def _resolve(self, port: int) -> list[tuple[socket.AddressFamily, tuple[Any, ...]]]:
        try:
            found = socket.getaddrinfo(self.host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise StartupError(f"cannot listen on {self.host!r}: there is no such host") from None
        return [(family, address) for family, _, _, _, address in found]
