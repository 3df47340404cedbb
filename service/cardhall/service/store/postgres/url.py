"""From a PostgreSQL URL to how to connect. A demand that cannot be met is refused by name."""

import random
import re
import ssl
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any, Final, NamedTuple
from urllib.parse import urlencode

from cardhall.service.errors import StartupError
from cardhall.service.store.postgres.parameters import in_home, parameters_for

_TLS_VERSIONS: Final = ("TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3")
_CHOICES: Final = {
    "sslmode": ("disable", "allow", "prefer", "require", "verify-ca", "verify-full"),
    "ssl_min_protocol_version": _TLS_VERSIONS,
    "ssl_max_protocol_version": _TLS_VERSIONS,
    "load_balance_hosts": ("disable", "random"),
}
# The driver lacks these. Each has the values that describe what it does anyway.
_UNSUPPORTED: Final = {
    "channel_binding": ("disable", "prefer"),
    "gssencmode": ("disable", "prefer"),
    "gssdelegation": ("0",),
    "sslcertmode": ("allow",),
    "sslsni": ("1",),
    "min_protocol_version": ("3.0",),
    **dict.fromkeys(("require_auth", "requirepeer", "sslcrldir", "replication"), ()),
}
# These change neither where Cardhall connects nor how safely.
_IGNORED: Final = ("client_encoding", "sslcompression", "max_protocol_version")


class Host(NamedTuple):
    name: str | None  # None means the usual sockets, and then localhost.
    port: int
    address: str | None = None  # Where to connect, in place of looking the name up.


@dataclass(frozen=True)
class ConnectionOptions:
    hosts: list[Host]
    driver_arguments: dict[str, Any]  # For asyncpg.connect().
    connect_timeout: int  # Seconds for each host.
    tcp_options: dict[str, int]  # By their names in the socket module. Empty for no keepalives.


def read_url(url: str) -> ConnectionOptions:
    """No error quotes the URL, which may hold a password."""
    given, given_as = parameters_for(url)
    _check(given, given_as)
    for name in (*_IGNORED, *_UNSUPPORTED):
        given.pop(name, None)
    hosts = _take_hosts(given)
    connect_timeout = _take_number(given, "connect_timeout", 5)
    tcp_options = {
        "TCP_KEEPIDLE": _take_number(given, "keepalives_idle", 10),
        "TCP_KEEPINTVL": _take_number(given, "keepalives_interval", 5),
        "TCP_KEEPCNT": _take_number(given, "keepalives_count", 4),
        "TCP_USER_TIMEOUT": _take_number(given, "tcp_user_timeout", 30_000),
    }
    if given.pop("keepalives", "1") == "0":
        tcp_options = {}
    name = given.pop("application_name", given.pop("fallback_application_name", "cardhall"))
    arguments = {
        "ssl": _system_trust(given),
        "server_settings": {"application_name": name},
        # The driver sends any that it does not know as settings, and PostgreSQL refuses by name.
        "dsn": f"postgresql://?{urlencode(given)}",
    }
    return ConnectionOptions(hosts, arguments, connect_timeout, tcp_options)


def _check(given: dict[str, str], given_as: dict[str, str]) -> None:
    for name, value in given.items():
        if value not in _CHOICES.get(name, [value]):
            raise StartupError(f"{given_as[name]} must be one of {', '.join(_CHOICES[name])}")
        if name.startswith("oauth_"):  # One is a secret, which must not be sent as a setting.
            raise StartupError(f"Cardhall cannot honour {name}; leave it out")
        if value not in _UNSUPPORTED.get(name, [value]):
            raise StartupError(
                f"Cardhall cannot honour {given_as[name]}={value}; leave it out, and authenticate "
                "the database with sslmode=verify-full and sslrootcert"
            )


def _take_hosts(given: dict[str, str]) -> list[Host]:
    names, addresses, ports = (given.pop(it, "").split(",") for it in ("host", "hostaddr", "port"))
    count = max(len(names), len(addresses))
    names, addresses = (each * count if each == [""] else each for each in (names, addresses))
    if len(names) != len(addresses):
        raise StartupError("hostaddr must give one address for each host")
    if len(ports) == 1:
        ports *= count
    if len(ports) != count or not all(re.fullmatch("[0-9]{0,5}", port) for port in ports):
        raise StartupError("it must give one port number, or one for each host")
    hosts = [_host(*each) for each in zip(names, addresses, ports, strict=True)]
    if given.pop("load_balance_hosts", "") == "random":
        random.shuffle(hosts)
    return hosts


def _host(name: str, address: str, port: str) -> Host:
    if not address:
        return Host(name or None, int(port or 5432))
    try:
        ip_address(address)
    except ValueError:
        raise StartupError("hostaddr must be a numeric address") from None
    return Host(name if name and not name.startswith("/") else address, int(port or 5432), address)


def _take_number(given: dict[str, str], name: str, default: int) -> int:
    """Zero means the default."""
    text = given.pop(name, "0")
    if not re.fullmatch("[0-9]{1,9}", text):
        raise StartupError(f"{name} must be a whole number")
    return int(text) or default


def _system_trust(given: dict[str, str]) -> ssl.SSLContext | None:
    """For sslrootcert=system, which asyncpg would take for the name of a file."""
    if given.get("sslrootcert") != "system":
        return None
    if given.get("sslmode", "verify-full") != "verify-full":
        raise StartupError("sslrootcert=system needs sslmode=verify-full")
    context = ssl.create_default_context()
    context.set_alpn_protocols(["postgresql"])
    if least := given.get("ssl_min_protocol_version"):
        context.minimum_version = ssl.TLSVersion[least.replace(".", "_")]
    if most := given.get("ssl_max_protocol_version"):
        context.maximum_version = ssl.TLSVersion[most.replace(".", "_")]
    if certificate := given.get("sslcert") or _default_file("postgresql.crt"):
        key = given.get("sslkey") or _default_file("postgresql.key")
        context.load_cert_chain(certificate, key, given.get("sslpassword", ""))
    if revocations := given.get("sslcrl") or _default_file("root.crl"):
        context.load_verify_locations(revocations)
        context.verify_flags |= ssl.VERIFY_CRL_CHECK_CHAIN
    return context


def _default_file(name: str) -> str | None:
    path = in_home(f".postgresql/{name}")
    return str(path) if path.exists() else None
