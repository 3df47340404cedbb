"""A whole bot program in one call."""

import asyncio
import os
from typing import Any, cast

from cardhall import v1
from cardhall.client._asyncio import AsyncClient
from cardhall.client._blocking import Client
from cardhall.client._connection import DEFAULT_ADDRESS, read_authorities
from cardhall.client._entrant import is_async
from cardhall.client._errors import CardhallError
from cardhall.client._seats import AsyncBot, Bot, Observer


def run_bot(
    bot: AsyncBot,
    *,
    capacity: int | None = None,
    forced_moves: bool = False,
    on_update: Observer | None = None,
    version: str = "",
    include_descriptions: bool = False,
) -> dict[str, v1.Outcome]:
    """Play whatever CARDHALL_TOKEN stands for at CARDHALL_SERVER: a seat, or a tournament.

    CARDHALL_TLS=1 or CARDHALL_TLS_CA=FILE turns on TLS. The outcomes are by match id. If the
    server refuses or cannot be reached, the program exits with a line that says why.
    """
    address = address_in_environment()
    token = os.environ.get("CARDHALL_TOKEN", "").strip()
    if not token.startswith(("seat.", "entrant.")):
        raise SystemExit("cardhall: set CARDHALL_TOKEN to an entrant token or a seat token")
    for_a_seat = {"include_descriptions": include_descriptions}
    settings: dict[str, Any] = {
        **for_a_seat,
        "capacity": capacity,
        "forced_moves": forced_moves,
        "version": version,
    }

    async def play() -> dict[str, v1.Outcome]:
        async with AsyncClient(address, tls=tls_in_environment()) as client:
            if token.startswith("entrant."):
                return await client.play_tournament(bot, token, on_update, **settings)
            seen = await client.call(client.logs.GetPosition, v1.GetPositionRequest(), token)
            return await client.play_many(bot, [_seat(seen, token)], on_update, **for_a_seat)

    try:
        if is_async(bot):
            return asyncio.run(play())
        with Client(address, tls=tls_in_environment()) as client:
            if token.startswith("entrant."):
                return client.play_tournament(cast(Bot, bot), token, on_update, **settings)
            seen = client.call(client.logs.GetPosition, v1.GetPositionRequest(), token)
            return client.play_many(cast(Bot, bot), [_seat(seen, token)], on_update, **for_a_seat)
    except CardhallError as error:
        raise SystemExit(f"cardhall: {error}") from None


def _seat(seen: v1.GetPositionResponse, token: str) -> v1.SeatAccess:
    return v1.SeatAccess(match_id=seen.update.match_id, seat=seen.update.seat, token=token)


def address_in_environment() -> str:
    return os.environ.get("CARDHALL_SERVER", "").strip() or DEFAULT_ADDRESS


def tls_in_environment() -> bool | bytes:
    if authority := os.environ.get("CARDHALL_TLS_CA"):
        return read_authorities(authority, "CARDHALL_TLS_CA")
    return os.environ.get("CARDHALL_TLS", "").lower() in ("1", "true", "yes", "on")
