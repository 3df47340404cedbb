"""The games that a server starts matches of, and why it has withdrawn any other."""

import asyncio
from typing import Final

from cardhall import v1
from cardhall.engine import Game, all_games
from cardhall.match.refusals import Reason, Refusal
from cardhall.match.repeatability import UNREPEATABLE, unrepeatable
from cardhall.match.rules import MOST_STALLS, rules_for
from cardhall.service.logger import Logger
from cardhall.service.runtime.rebuilding import rebuilt
from cardhall.service.store import Query, Store

_MATCHES_REPLAYED: Final = 5
_STARTED: Final = (v1.MATCH_STATUS_RUNNING, v1.MATCH_STATUS_FINISHED)


class OfferedGames:
    def __init__(self, log: Logger) -> None:
        self._log = log
        self._withdrawn: dict[Game, str] = {}

    async def examine(self, store: Store) -> None:
        """Withdraw each plug-in game that would not replay its own matches."""
        games = [game for game in all_games() if rules_for(game).is_guarded]
        for game in await asyncio.to_thread(unrepeatable, games, processes=2):
            self._withdraw(game, UNREPEATABLE)
        for game in games:
            if game not in self._withdrawn and (why := await edit_found_in(store, game)):
                self._withdraw(game, why)

    def why_withdrawn(self, game: Game) -> str:
        """Empty if it is not."""
        if game not in self._withdrawn and rules_for(game).keeps_stalling:
            self._withdraw(game, f"its code has had to be interrupted {MOST_STALLS} times")
        return self._withdrawn.get(game, "")

    def check(self, game: Game) -> None:
        if why := self.why_withdrawn(game):
            message = f"this server has withdrawn {game.id}: {why}"
            raise Refusal(Reason.GAME_WITHDRAWN, message, game_id=game.id)

    def _withdraw(self, game: Game, why: str) -> None:
        self._withdrawn[game] = why
        self._log.error("a game is withdrawn", game=game.id, why=why)


async def edit_found_in(store: Store, game: Game) -> str:
    """What the latest stored matches show of an edit to this version of the rules, if anything."""
    query = Query(_MATCHES_REPLAYED, game_id=game.id, statuses=_STARTED, everything=True)
    for listed in await store.find(query):
        match_id = listed.summary.match_id
        try:
            if listed.summary.rules_version == game.rules_version and (
                stored := await store.load(match_id)
            ):
                await rebuilt(stored)
        except Exception as error:  # Damage is reported when the match is asked for.
            if isinstance(error, Refusal) and error.reason is Reason.RULES_CHANGED:
                return (
                    f"version {game.rules_version} of its rules has changed since its matches were "
                    "played. Put the old rules back and give the new ones the next rules_version, "
                    f"or remove those matches with `cardhall delete --game {game.id}`"
                )
    return ""
