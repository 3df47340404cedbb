"""cardhall feed"""

import json
import math
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from cardhall import v1
from cardhall.cli import flags
from cardhall.cli.failures import WrongUse
from cardhall.cli.relay.cursor_file import CursorFile
from cardhall.cli.relay.webhooks import WebhookSender
from cardhall.cli.terminal.output import as_json, note
from cardhall.client import Retry
from cardhall.match.printable import status_name

_TRIES_UNLESS_FOLLOWING = 5


def command(
    after: Annotated[
        str | None, typer.Option(metavar="CURSOR", help="Go on from this line's cursor.")
    ] = None,
    follow: Annotated[
        bool, typer.Option("--follow", help="Wait for more after catching up.")
    ] = False,
    post: Annotated[
        str | None, typer.Option(metavar="URL", help="Send each item there, as a signed webhook.")
    ] = None,
    webhook_secret: Annotated[
        str | None, typer.Option(metavar="whsec_…", help="Signs what --post sends.")
    ] = None,
    cursor_file: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Keeps the cursor between runs. With --post, each URL has one in this folder.",
        ),
    ] = None,
    server: flags.Server = flags.DEFAULT_SERVER,
    key: flags.Key = None,
    tls: flags.Tls = False,
    tls_ca: flags.TlsCa = None,
) -> None:
    sender = None
    if post is not None:
        if not webhook_secret:
            raise WrongUse(
                "--post needs --webhook-secret or CARDHALL_WEBHOOK_SECRET; "
                "make one with: echo whsec_$(openssl rand -base64 32)"
            )
        tries = math.inf if follow else _TRIES_UNLESS_FOLLOWING
        sender = WebhookSender(post, webhook_secret, tries, on_retry=note)
    saved = CursorFile(cursor_file, post) if cursor_file or post else None

    retry = Retry(patience=math.inf) if follow else None
    with (
        saved.held(after) if saved else nullcontext(after or "") as cursor,
        flags.connect(server, key, tls, tls_ca, retry) as client,
    ):
        for item in (client.watch_feed if follow else client.read_feed)(cursor):
            if sender is None:
                print(json.dumps(_line(item)), flush=True)
            else:
                sender.send(_webhook_id(item), _event(item))
            if saved:
                saved.save(item.cursor)


def _line(item: v1.FeedItem) -> dict[str, Any]:
    if item.HasField("set_back"):
        return {"cursor": item.cursor, **as_json(item.set_back), "status": "set_back"}
    return {"cursor": item.cursor, **as_json(item.match), "status": status_name(item.match.status)}


def _webhook_id(item: v1.FeedItem) -> str:
    """A set-back has an earlier item's cursor, and a receiver would drop it as a repeat of that."""
    lost = item.set_back.lost_cursor
    return f"msg_{lost}_set_back" if lost else f"msg_{item.cursor}"


def _event(item: v1.FeedItem) -> dict[str, Any]:
    if item.HasField("set_back"):
        now = datetime.now(UTC).isoformat()
        return {"type": "feed.set_back", "timestamp": now, "data": _line(item)}
    return {
        "type": "match.ended" if item.match.HasField("outcome") else "match.updated",
        "timestamp": item.match.update_time.ToJsonString(),
        "data": _line(item),
    }
