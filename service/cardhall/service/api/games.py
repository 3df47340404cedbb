"""GameService."""

from cardhall import v1
from cardhall.bots import BOT_NAMES
from cardhall.engine import Option, all_games
from cardhall.service.access.callers import Caller


async def list_games(caller: Caller, request: v1.ListGamesRequest) -> v1.ListGamesResponse:
    return catalogue()


def catalogue() -> v1.ListGamesResponse:
    games = [
        v1.Game(
            id=game.id,
            title=game.title,
            summary=game.summary,
            min_seats=game.min_seats,
            max_seats=game.max_seats,
            rules_version=game.rules_version,
            options=map(_describe, game.options),
        )
        for game in all_games()
    ]
    return v1.ListGamesResponse(games=games, bots=BOT_NAMES)


def _describe(option: Option) -> v1.Option:
    message = v1.Option(name=option.name, description=option.description)
    if option.range is None:
        message.flag.default_value = bool(option.default)
    else:
        message.number.default_value = option.default
        message.number.min, message.number.max = option.range
    return message
