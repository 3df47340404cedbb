"""A site for playing by the day, with its own users. docs/building-a-backend.md explains it.

CARDHALL_KEY=… python examples/backend/app.py
"""

import argparse
import asyncio
import logging
import os
import re
import secrets
import sqlite3
import unicodedata
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from hashlib import sha256
from pathlib import Path
from urllib.parse import parse_qsl

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from starlette.templating import Jinja2Templates
from users import Users

from cardhall import v1
from cardhall.client import AsyncClient, CardhallError, Player, Retry

TEMPLATES = Jinja2Templates(Path(__file__).with_name("templates"))
A_DAY_A_MOVE = v1.Timing(move_limit=timedelta(days=1))
MOVES_SHOWN = 6
REFUSALS = {
    "STALE_MOVE": "That turn has already been played.",
    "TIMED_OUT": "Your time ran out, and a move was made for you.",
    "MATCH_OVER": "The match is over.",
    "UNKNOWN_MATCH": "There is no such match.",
}


class Site:
    def __init__(self, users: Users, cardhall: AsyncClient) -> None:
        self.users = users
        self.cardhall = cardhall

    async def follow_feed(self) -> None:
        """Keeps the leaderboard. After any failure it goes on from the saved cursor."""
        while True:
            try:
                async for item in self.cardhall.watch_feed(self.users.cursor()):
                    if item.HasField("set_back"):
                        self.users.set_back(item.cursor)
                    elif item.match.status == v1.MATCH_STATUS_FINISHED:
                        player_ids = [seat.player_id for seat in item.match.seats]
                        ranks = dict(zip(player_ids, item.match.outcome.ranks, strict=True))
                        self.users.record_result(ranks, item.cursor)
            except (CardhallError, sqlite3.Error) as error:
                logging.warning("cannot follow the feed: %s", error)
                await asyncio.sleep(1)

    async def home(self, request: Request) -> Response:
        user = self.users.with_session(request.cookies.get("session", ""))
        page = {"user": user, "leaderboard": self.users.leaderboard()}
        if user is not None:
            page["your_turn"] = await self._matches(waiting_for_player_id=user["id"])
            page["recent"] = await self._matches(player_id=user["id"])
            page["games"] = await self._games()
            page["form_id"] = secrets.token_hex(16)
        return _page(request, "home.html", page)

    async def sign_in(self, request: Request) -> Response:
        name, password = await _fields(request, "name", "password")
        name = _tidy(name)
        if not (name.isprintable() and 1 <= len(name) <= 30):
            raise HTTPException(400, "A name has from 1 to 30 printable characters.")
        if (session := self.users.sign_in(name, password)) is None:
            raise HTTPException(403, "That name has another password.")
        response = RedirectResponse("/", 303)
        response.set_cookie("session", session, httponly=True, samesite="strict")
        return response

    async def challenge(self, request: Request) -> Response:
        user = self._user(request)
        name, game_id, form_id = await _fields(request, "opponent", "game", "form_id")
        opponent = self.users.named(_tidy(name))
        if opponent is None or opponent["id"] == user["id"]:
            raise HTTPException(400, "There is no other user with that name.")
        players = [Player(name=it["name"], player_id=it["id"]) for it in (user, opponent)]
        wanted = v1.CreateMatchRequest(
            # Sending one form twice makes one match, unless it was filled in again.
            request_id=sha256(f"{form_id} {opponent['id']} {game_id}".encode()).hexdigest(),
            game_id=game_id,
            seating=[v1.Seating(player=player) for player in players],
            timing=A_DAY_A_MOVE,
            private=True,
        )
        created = await self.cardhall.call(self.cardhall.matches.CreateMatch, wanted)
        return RedirectResponse(f"/matches/{created.match.match_id}", 303)

    async def show_match(self, request: Request) -> Response:
        match, seat = await self._match_and_seat(request)
        update = await self._update(seat)
        numbers = range(max(0, update.move_number - MOVES_SHOWN + 1), update.move_number)
        earlier = await asyncio.gather(*(self._update(seat, number) for number in numbers))

        def with_names(text: str) -> str:
            return re.sub(r"\bSeat ([01])\b", lambda found: match.seats[int(found[1])].name, text)

        page = {
            "match": match,
            "game": (await self._games())[match.game_id],
            "update": update,
            "events": [event for each in (*earlier, update) for event in each.events],
            "with_names": with_names,
        }
        return _page(request, "match.html", page)

    async def move(self, request: Request) -> Response:
        match, seat = await self._match_and_seat(request)
        number, index = await _fields(request, "move_number", "index")
        try:
            move = v1.SubmitMoveRequest(move_number=int(number), index=int(index))
        except ValueError:
            raise HTTPException(400, "That is not a move.") from None
        await self.cardhall.call(self.cardhall.matches.SubmitMove, move, seat.token)
        return RedirectResponse(f"/matches/{match.match_id}", 303)

    async def ask_to_resign(self, request: Request) -> Response:
        match, _ = await self._match_and_seat(request)
        return _page(request, "resign.html", {"match": match})

    async def resign(self, request: Request) -> Response:
        _, seat = await self._match_and_seat(request)
        await self.cardhall.resign(seat)
        return RedirectResponse("/", 303)

    def _user(self, request: Request) -> sqlite3.Row:
        if user := self.users.with_session(request.cookies.get("session", "")):
            return user
        raise HTTPException(403, "Sign in first.")

    async def _games(self) -> dict[str, v1.Game]:
        return {game.id: game for game in await self.cardhall.list_games()}

    async def _update(self, seat: v1.SeatAccess, move_number: int | None = None) -> v1.Update:
        """With the descriptions from which any game can be drawn."""
        vantage = v1.Vantage(move_number=move_number, include_descriptions=True)
        asked = v1.GetPositionRequest(vantage=vantage)
        return (await self.cardhall.call(self.cardhall.logs.GetPosition, asked, seat.token)).update

    async def _matches(self, **wanted: str) -> list[v1.Match]:
        order = v1.ListMatchesRequest.ORDER_LATEST_CHANGE
        request = v1.ListMatchesRequest(filter=wanted, order=order, page_size=20)
        return list((await self.cardhall.call(self.cardhall.matches.ListMatches, request)).matches)

    async def _match_and_seat(self, request: Request) -> tuple[v1.Match, v1.SeatAccess]:
        """Cardhall knows who sits where and can give a token again, so neither is stored here."""
        user = self._user(request)
        match = await self.cardhall.get_match(request.path_params["match_id"])
        for seat in match.seats:
            if seat.player_id == user["id"]:
                return match, await self.cardhall.get_seat_token(match.match_id, seat.seat)
        raise HTTPException(404, "You have no seat in that match.")


async def _fields(request: Request, *names: str) -> list[str]:
    form = dict(parse_qsl((await request.body()).decode(errors="replace")))
    if missing := [name for name in names if name not in form]:
        raise HTTPException(400, f"Fill in the {missing[0]}.")
    return [form[name] for name in names]


def _tidy(name: str) -> str:
    """Names that look alike are one name."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def _page(request: Request, template: str, values: dict, status: int = 200) -> Response:
    headers = {"Cache-Control": "no-store"}  # Back must show today's turn, and a fresh form.
    return TEMPLATES.TemplateResponse(request, template, values, status, headers)


async def _explain(request: Request, error: HTTPException) -> Response:
    return _page(request, "error.html", {"problem": error.detail}, error.status_code)


async def _explain_refusal(request: Request, error: CardhallError) -> Response:
    if error.retryable:
        return await _explain(request, HTTPException(503, "The tables are down. Try again soon."))
    problem = REFUSALS.get(error.reason, f"That was refused: {error.message}.")
    return await _explain(request, HTTPException(400, problem))


async def serve(server: str, key: str, db: Path, port: int) -> None:
    async with AsyncClient(server, api_key=key, retry=Retry(patience=10)) as cardhall:
        site = Site(Users(db), cardhall)

        @asynccontextmanager
        async def following_the_feed(app: Starlette) -> AsyncIterator[None]:
            task = asyncio.create_task(site.follow_feed())
            yield
            task.cancel()

        routes = [
            Route("/", site.home),
            Route("/sign-in", site.sign_in, methods=["POST"]),
            Route("/challenge", site.challenge, methods=["POST"]),
            Route("/matches/{match_id}", site.show_match),
            Route("/matches/{match_id}/move", site.move, methods=["POST"]),
            Route("/matches/{match_id}/resign", site.ask_to_resign),
            Route("/matches/{match_id}/resign", site.resign, methods=["POST"]),
        ]
        handlers = {CardhallError: _explain_refusal, HTTPException: _explain}
        app = Starlette(routes=routes, lifespan=following_the_feed, exception_handlers=handlers)
        await uvicorn.Server(uvicorn.Config(app, port=port, access_log=False)).serve()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A site for playing by the day.")
    parser.add_argument("--server", default="127.0.0.1:50051", help="Cardhall's address.")
    parser.add_argument("--db", type=Path, default=Path("users.db"))
    parser.add_argument("--port", type=int, default=8000)
    flags = parser.parse_args()
    if "CARDHALL_KEY" not in os.environ:
        parser.error("set CARDHALL_KEY to an API key from `cardhall keys create my-site`")
    asyncio.run(serve(flags.server, os.environ["CARDHALL_KEY"], flags.db, flags.port))
