"""GameService."""

from cardhall import v1
from cardhall.bots import BOT_NAMES, bots_for
from cardhall.engine import Game, Option, all_games, get_game
from cardhall.engine.protobuf.description import faces_of
from cardhall.engine.registry import versions_of
from cardhall.engine.schema.descriptors import descriptor_set
from cardhall.engine.schema.oneofs import is_built_in
from cardhall.service.access.callers import Caller
from cardhall.service.runtime.offered_games import OfferedGames


async def list_games(
    offered: OfferedGames, caller: Caller, request: v1.ListGamesRequest
) -> v1.ListGamesResponse:
    listing = catalogue()
    for described in listing.games:
        described.withdrawn = offered.why_withdrawn(get_game(described.id))
    return listing


def catalogue() -> v1.ListGamesResponse:
    return v1.ListGamesResponse(games=map(_describe_game, all_games()), bots=BOT_NAMES)


def _describe_game(game: Game) -> v1.Game:
    described = v1.Game(
        id=game.id,
        title=game.title,
        summary=game.summary,
        min_seats=game.min_seats,
        max_seats=game.max_seats,
        rules_version=game.rules_version,
        options=map(_describe_option, game.options),
        team_count=game.team_count,
        bots=bots_for(game),
        rules=game.rules,
        cards=faces_of(game.notation.cards.values()),
        opens_cards=game.opens_cards,
        points_unit=game.points.unit if game.points else "",
    )
    if not is_built_in(game.id):
        described.schema = descriptor_set(versions_of(game.id))
    return described


def _describe_option(option: Option) -> v1.Option:
    message = v1.Option(name=option.name, description=option.description)
    if option.range is not None:
        message.number.default_value = int(option.default)
        message.number.min, message.number.max = option.range
    elif option.choices:
        message.choice.default_value = str(option.default)
        message.choice.values.extend(option.choices)
    elif isinstance(option.default, str):
        message.text.default_value, message.text.max_length = option.default, option.max_length
    else:
        message.flag.default_value = bool(option.default)
    return message
