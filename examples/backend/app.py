"""A site for playing by the day, with its own users. docs/building-a-backend.md explains it.

CARDHALL_KEY=… python examples/backend/app.py
"""

import argparse
import asyncio
import logging
import os
import secrets
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path
from urllib.parse import parse_qsl

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.templating import Jinja2Templates
from users import Users

from cardhall import v1
from cardhall.client import AsyncClient, CardhallError, Player, Retry

TEMPLATES = Jinja2Templates(Path(__file__).with_name("templates"))
A_DAY_A_MOVE = v1.Timing(move_limit=timedelta(days=1))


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
            page["games"] = await self.cardhall.list_games()
            page["request_id"] = secrets.token_hex(16)
        return TEMPLATES.TemplateResponse(request, "home.html", page)

    async def sign_in(self, request: Request) -> Response:
        name, password = await _fields(request, "name", "password")
        if not (name.isprintable() and len(name) <= 30):
            raise HTTPException(400, "A name has up to 30 printable characters.")
        if (session := self.users.sign_in(name, password)) is None:
            raise HTTPException(403, "That name has another password.")
        response = RedirectResponse("/", 303)
        response.set_cookie("session", session, httponly=True, samesite="strict")
        return response

    async def challenge(self, request: Request) -> Response:
        user = self._user(request)
        name, game_id, request_id = await _fields(request, "opponent", "game", "request_id")
        opponent = self.users.named(name)
        if opponent is None or opponent["id"] == user["id"]:
            raise HTTPException(400, "There is no other user with that name.")
        players = [Player(name=it["name"], player_id=it["id"]) for it in (user, opponent)]
        wanted = v1.CreateMatchRequest(
            request_id=request_id,  # From the form, so that sending it twice makes one match.
            game_id=game_id,
            seating=[v1.Seating(player=player) for player in players],
            timing=A_DAY_A_MOVE,
            private=True,
        )
        created = await self.cardhall.call(self.cardhall.matches.CreateMatch, wanted)
        return RedirectResponse(f"/matches/{created.match.match_id}", 303)

    async def show_match(self, request: Request) -> Response:
        match, seat = await self._match_and_seat(request)
        now = v1.GetPositionRequest()
        position = await self.cardhall.call(self.cardhall.logs.GetPosition, now, seat.token)
        asked = v1.DescribeUpdateRequest(game_id=match.game_id, update=position.update)
        words = await self.cardhall.call(self.cardhall.games.DescribeUpdate, asked)
        page = {"match": match, "update": position.update, "words": words.text}
        return TEMPLATES.TemplateResponse(request, "match.html", page)

    async def move(self, request: Request) -> Response:
        match, seat = await self._match_and_seat(request)
        number, index = await _fields(request, "move_number", "index")
        try:
            move = v1.SubmitMoveRequest(move_number=int(number), index=int(index))
        except ValueError:
            raise HTTPException(400, "That is not a move.") from None
        await self.cardhall.call(self.cardhall.matches.SubmitMove, move, seat.token)
        return RedirectResponse(f"/matches/{match.match_id}", 303)

    async def resign(self, request: Request) -> Response:
        _, seat = await self._match_and_seat(request)
        await self.cardhall.resign(seat)
        return RedirectResponse("/", 303)

    def _user(self, request: Request) -> sqlite3.Row:
        if user := self.users.with_session(request.cookies.get("session", "")):
            return user
        raise HTTPException(403, "Sign in first.")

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


async def _explain(request: Request, error: CardhallError) -> Response:
    return PlainTextResponse(error.message, 503 if error.retryable else 400)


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
            Route("/matches/{match_id}/resign", site.resign, methods=["POST"]),
        ]
        app = Starlette(
            routes=routes, lifespan=following_the_feed, exception_handlers={CardhallError: _explain}
        )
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
