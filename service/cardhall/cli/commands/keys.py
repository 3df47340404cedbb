"""cardhall keys. It works on the database itself, whether or not its server is running."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from cardhall.cli import flags
from cardhall.cli.failures import Failure
from cardhall.cli.terminal.output import note, print_json, print_table
from cardhall.match.milliseconds import timestamp
from cardhall.service.access.keys import Scope, make_key
from cardhall.service.clock import SystemClock
from cardhall.service.store import ApiKey, Store, is_url, open_store, without_password

T = TypeVar("T")
_KeyId = Annotated[str, typer.Argument(metavar="ID", help="From `cardhall keys list`.")]

command = typer.Typer(rich_markup_mode=None)


@command.command()
def create(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What the key is for.")],
    scope: Annotated[
        list[Scope] | None, typer.Option(help="Repeat it for several. Without it: read and create.")
    ] = None,
    db: flags.Db = flags.DEFAULT_DB,
    json: flags.Json = False,
) -> None:
    """Make a key and print it. It cannot be shown again."""
    key, secret = make_key(name, scope or [Scope.READ, Scope.CREATE], SystemClock().now())
    _issue(db, key, secret, json)


@command.command()
def rotate(key_id: _KeyId, db: flags.Db = flags.DEFAULT_DB, json: flags.Json = False) -> None:
    """Make a new key with an old one's scopes, matches, players and feed, and print it."""
    old = _existing_key(db, key_id)
    key, secret = make_key(old.name, old.scopes, SystemClock().now(), old.owner_id)
    _issue(db, key, secret, json)
    if not json and old.revoked is None:
        note(f"The old key works too, until you run `cardhall keys revoke {old.id}`.")


@command.command("list")
def list_keys(db: flags.Db = flags.DEFAULT_DB, json: flags.Json = False) -> None:
    """List the keys."""
    keys = _existing_keys(db)
    if json:
        print_json([_describe(key) for key in keys])
        return
    rows = (
        (
            *(key.id, key.name, ",".join(sorted(key.scopes))),
            *(_day(key.created), _day(key.revoked), key.rotated_from),
        )
        for key in keys
    )
    print_table(("ID", "NAME", "SCOPES", "CREATED", "REVOKED", "ROTATED FROM"), rows)


@command.command()
def revoke(key_id: _KeyId, db: flags.Db = flags.DEFAULT_DB) -> None:
    """Revoke a key. A running server notices within a second."""
    key = _existing_key(db, key_id)
    revoked = replace(key, revoked=key.revoked or SystemClock().now())
    _with_store(db, lambda store: store.save_key(revoked))
    note(f"Key {key.id} is revoked.")


def _issue(db: str, key: ApiKey, secret: str, json: bool) -> None:
    _with_store(db, lambda store: store.save_key(key))
    if json:
        print_json(_describe(key) | {"key": secret})
    else:
        note(f"Keep this key safe; the database holds only its hash. Its id is {key.id}.")
        print(secret)


def _existing_key(db: str, key_id: str) -> ApiKey:
    key = next((key for key in _existing_keys(db) if key.id == key_id), None)
    if key is None:
        raise Failure(f"{without_password(db)} has no key with that id; see `cardhall keys list`")
    return key


def _existing_keys(db: str) -> list[ApiKey]:
    if not (is_url(db) or Path(db).exists()):
        raise Failure(f"there is no database {db}")
    return _with_store(db, lambda store: store.keys())


def _with_store(db: str, work: Callable[[Store], Awaitable[T]]) -> T:
    async def run() -> T:
        store = await open_store(db, serving=False)
        try:
            return await work(store)
        finally:
            await store.close()

    return asyncio.run(run())


def _describe(key: ApiKey) -> dict[str, object]:
    times = {"created": key.created, "revoked": key.revoked}
    return {
        "id": key.id,
        "name": key.name,
        "scopes": sorted(key.scopes),
        **{name: moment and timestamp(moment).ToJsonString() for name, moment in times.items()},
        **({"rotated_from": key.rotated_from} if key.rotated_from else {}),
    }


def _day(moment: int | None) -> str:
    return timestamp(moment).ToJsonString()[:10] if moment else ""
