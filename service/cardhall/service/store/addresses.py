"""What --db may name: a SQLite file or a PostgreSQL URL."""

import re
from importlib.util import find_spec
from pathlib import Path

from cardhall.service.errors import StartupError


def is_url(db: str | Path) -> bool:
    """Also a mistyped one, or libpq's keywords: as a file's name, its password would be shown."""
    return bool(re.search(r"://|^postgres(ql)?:|(^| )(host|dbname|password) ?=", str(db)))


def without_password(db: str | Path) -> str:
    if not is_url(db):
        return str(db)
    shown = re.sub(
        r"((?:^|[?& ])(?:(?:ssl)?password|oauth_client_secret) ?=)[^&]*", r"\1***", str(db)
    )
    return re.sub(r"(:/+[^:/]*:).*@", r"\1***@", shown)


def check_postgres_url(db: str) -> None:
    failure = f"cannot use the database {without_password(db)}"
    if not db.startswith(("postgresql://", "postgres://")):
        raise StartupError(f"{failure}: a database's URL must start with postgresql://")
    if find_spec("asyncpg") is None:
        raise StartupError(f'{failure}: it needs the extra postgres; pip install ".[postgres]"')
