"""Reading a PostgreSQL URL as psql does. asyncpg knows only some of its parameters."""

import os
import re
import ssl
from dataclasses import dataclass
from typing import Any, Final
from urllib.parse import unquote, urlencode

from cardhall.service.errors import StartupError

_URL: Final = re.compile(
    r"postgres(?:ql)?://(?:(?P<user>[^:@/]*)(?::(?P<password>[^@/]*))?@)?"
    r"(?P<hosts>[^/?@]*)(?:/(?P<dbname>[^?]*))?(?:\?(?P<query>.*))?"
)
_HOST: Final = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]*))(?::(?P<port>[0-9]*))?")

_CHOICES: Final = {
    "sslmode": ("disable", "allow", "prefer", "require", "verify-ca", "verify-full"),
    "channel_binding": ("disable", "prefer", "require"),
    "gssencmode": ("disable", "prefer", "require"),
    "sslcertmode": ("disable", "allow", "require"),
}
# The driver lacks these, and ignoring one would give less security than was asked for.
_UNSUPPORTED_DEMANDS: Final = ("require_auth", "requirepeer", "sslcrldir")
_UNSUPPORTED_IF_REQUIRED: Final = ("channel_binding", "gssencmode", "sslcertmode")
# Preferences that change nothing that Cardhall does.
_IGNORED: Final = (
    *_UNSUPPORTED_IF_REQUIRED,
    *("client_encoding", "gssdelegation", "load_balance_hosts", "sslcompression", "sslsni"),
)


@dataclass(frozen=True)
class ConnectionOptions:
    hosts: list[tuple[str | None, int | None]]  # None leaves it to PGHOST or PGPORT.
    driver_arguments: dict[str, Any]  # For asyncpg.connect().
    connect_timeout: int  # Seconds for each host.
    tcp_options: dict[str, int]  # By their names in the socket module. Empty for no keepalives.


def read_url(url: str) -> ConnectionOptions:
    """No error quotes the URL, which may hold a password."""
    given = _parameters_in(url)
    _check(given)
    for name in _IGNORED:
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
        "ssl": _take_system_trust(given),
        "server_settings": {"application_name": name},
        "dsn": f"postgresql://?{urlencode(given)}",
    }
    return ConnectionOptions(hosts, arguments, connect_timeout, tcp_options)


def _parameters_in(url: str) -> dict[str, str]:
    parts = _URL.fullmatch(url)
    if parts is None:
        raise _malformed()
    hosts = [found for each in parts["hosts"].split(",") if (found := _HOST.fullmatch(each))]
    pairs = [pair.split("=", 1) for pair in (parts["query"] or "").split("&") if pair]
    if len(hosts) <= parts["hosts"].count(",") or any(len(pair) < 2 for pair in pairs):
        raise _malformed()
    given = {
        "host": ",".join(host["ipv6"] or host["name"] for host in hosts),
        "port": ",".join(host["port"] or "" for host in hosts),
        **{name: parts[name] for name in ("user", "password", "dbname")},
        **dict(pairs),
    }
    # Two old spellings.
    if given.pop("ssl", "") == "true" or given.pop("requiressl", "") == "1":
        given.setdefault("sslmode", "require")
    return {unquote(name): unquote(value) for name, value in given.items() if value}


def _malformed() -> StartupError:
    return StartupError(
        "it is not like postgresql://USER:PASSWORD@HOST:PORT/NAME?PARAMETER=VALUE, "
        "with any special characters percent-encoded"
    )


def _check(given: dict[str, str]) -> None:
    for name, choices in _CHOICES.items():
        if given.get(name, choices[0]) not in choices:
            raise StartupError(f"{name} must be one of {', '.join(choices)}")
    demands: list[str] = [name for name in _UNSUPPORTED_DEMANDS if name in given]
    demands += [f"{it}=require" for it in _UNSUPPORTED_IF_REQUIRED if given.get(it) == "require"]
    if demands:
        raise StartupError(
            f"Cardhall cannot honour {demands[0]}; leave it out, and authenticate the database "
            "with sslmode=verify-full&sslrootcert=system or a root certificate of your own"
        )


def _take_hosts(given: dict[str, str]) -> list[tuple[str | None, int | None]]:
    names = given.pop("hostaddr", given.pop("host", "")).split(",")
    ports = given.pop("port", "").split(",")
    if len(ports) == 1:
        ports *= len(names)
    if len(ports) != len(names) or not all(re.fullmatch("[0-9]{0,5}", port) for port in ports):
        raise StartupError("it must give one port number, or one for each host")
    return [
        (name or None, int(port) if port else None) for name, port in zip(names, ports, strict=True)
    ]


def _take_number(given: dict[str, str], name: str, default: int) -> int:
    """Zero means the default."""
    text = given.pop(name, "0")
    if not re.fullmatch("[0-9]{1,9}", text):
        raise StartupError(f"{name} must be a whole number")
    return int(text) or default


def _take_system_trust(given: dict[str, str]) -> ssl.SSLContext | None:
    """For sslrootcert=system, which asyncpg would take for the name of a file."""
    if given.get("sslrootcert", os.environ.get("PGSSLROOTCERT")) != "system":
        return None
    if given.get("sslmode", "verify-full") != "verify-full":
        raise StartupError("sslrootcert=system needs sslmode=verify-full")
    context = ssl.create_default_context()
    context.set_alpn_protocols(["postgresql"])
    if "sslcert" in given:
        context.load_cert_chain(given["sslcert"], given.get("sslkey"), given.get("sslpassword", ""))
    if "sslcrl" in given:
        context.load_verify_locations(given["sslcrl"])
        context.verify_flags |= ssl.VERIFY_CRL_CHECK_CHAIN
    return context
