"""Gathering libpq's parameters as psql does: from the URL, a service file and the environment.

asyncpg reads only some of each source, and would silently pass over the rest.
"""

import configparser
import os
import re
from pathlib import Path
from typing import Final
from urllib.parse import unquote

from cardhall.service.errors import StartupError

_URL: Final = re.compile(
    r"postgres(?:ql)?://(?:(?P<user>[^:@/]*)(?::(?P<password>[^@/]*))?@)?"
    r"(?P<hosts>[^/?@]*)(?:/(?P<dbname>[^?]*))?(?:\?(?P<query>.*))?"
)
_HOST: Final = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]*))(?::(?P<port>[0-9]*))?")

VARIABLES: Final = {
    **{
        name: f"PG{name.replace('_', '').upper()}"
        for name in (
            *("host", "hostaddr", "port", "service", "target_session_attrs", "load_balance_hosts"),
            *("user", "password", "passfile", "require_auth", "requirepeer", "channel_binding"),
            *("sslmode", "sslnegotiation", "sslsni", "sslrootcert", "sslcrl", "sslcrldir"),
            *("sslcert", "sslkey", "sslcertmode"),
            *("ssl_min_protocol_version", "ssl_max_protocol_version", "min_protocol_version"),
            *("gssencmode", "gssdelegation", "gsslib", "krbsrvname", "options"),
        )
    },
    "dbname": "PGDATABASE",
    "application_name": "PGAPPNAME",
    "connect_timeout": "PGCONNECT_TIMEOUT",
}


def parameters_for(url: str) -> tuple[dict[str, str], dict[str, str]]:
    """Their values, and for errors the name under which each was given."""
    inherited = {name: os.environ[it] for name, it in VARIABLES.items() if os.environ.get(it)}
    if os.environ.get("PGREQUIRESSL", "").startswith("1"):
        inherited.setdefault("sslmode", "require")
    given = _in_url(url)
    if service := given.get("service", inherited.get("service")):
        given = _in_service_file(service) | given
    values = inherited | given
    values.pop("service", None)
    return values, {name: name if name in given else VARIABLES[name] for name in values}


def _in_url(url: str) -> dict[str, str]:
    parts = _URL.fullmatch(url)
    if parts is None:
        raise _malformed()
    hosts = [found for each in parts["hosts"].split(",") if (found := _HOST.fullmatch(each))]
    pairs = [pair.split("=", 1) for pair in (parts["query"] or "").split("&") if pair]
    if len(hosts) <= parts["hosts"].count(",") or any(len(pair) < 2 for pair in pairs):
        raise _malformed()
    every_pair = [
        ["host", ",".join(host["ipv6"] or host["name"] for host in hosts)],
        ["port", ",".join(host["port"] or "" for host in hosts)],
        *([name, parts[name] or ""] for name in ("user", "password", "dbname")),
        *pairs,
    ]
    given = dict(_modern(unquote(name), unquote(value)) for name, value in every_pair)
    return {name: value for name, value in given.items() if value}


def _modern(name: str, value: str) -> tuple[str, str]:
    """Two old spellings of sslmode."""
    if name == "requiressl":
        return "sslmode", "require" if value.startswith("1") else "prefer"
    if name == "ssl" and value != "true":
        raise StartupError("ssl can only be true; use sslmode")
    return ("sslmode", "require") if name == "ssl" else (name, value)


def _malformed() -> StartupError:
    return StartupError(
        "it is not like postgresql://USER:PASSWORD@HOST:PORT/NAME?PARAMETER=VALUE, "
        "with any special characters percent-encoded"
    )


def _in_service_file(service: str) -> dict[str, str]:
    paths = [Path(os.environ.get("PGSERVICEFILE") or in_home(".pg_service.conf"))]
    if folder := os.environ.get("PGSYSCONFDIR"):
        paths.append(Path(folder, "pg_service.conf"))
    for path in paths:
        services = configparser.ConfigParser(delimiters="=", interpolation=None)
        try:
            services.read(path, "utf-8-sig")
        except (configparser.Error, UnicodeError):  # Its message could quote a password.
            raise StartupError(f"{path} is not a file of services") from None
        if services.has_section(service):
            return dict(_modern(*pair) for pair in services[service].items() if pair[1])
    raise StartupError(f"the service {service} is not in {' or '.join(map(str, paths))}")


def in_home(name: str) -> Path:
    # Path.home() raises for a user who has none, as in some containers.
    return Path(os.path.expanduser("~"), name)  # noqa: PTH111
