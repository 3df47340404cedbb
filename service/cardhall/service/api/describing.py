"""DescribeUpdate."""

from typing import Final

from cardhall import v1
from cardhall.bots import update_text
from cardhall.engine import Game, get_game
from cardhall.engine.options import Options
from cardhall.engine.protobuf import codec_for
from cardhall.match.refusals import bad_request, engine_errors_as_refusals
from cardhall.service.access.callers import Caller
from cardhall.service.api.context import ApiContext

MOST_UPDATE_BYTES: Final = 256 * 1024


class DescriptionHandlers:
    def __init__(self, context: ApiContext) -> None:
        self._context = context

    async def describe_update(
        self, caller: Caller, request: v1.DescribeUpdateRequest
    ) -> v1.DescribeUpdateResponse:
        """It reads no match, so the text can hold only what the caller already had."""
        if (size := request.ByteSize()) > MOST_UPDATE_BYTES:
            raise bad_request("update", f"must be at most {MOST_UPDATE_BYTES} bytes, not {size}")
        with engine_errors_as_refusals():
            game = get_game(request.game_id, request.rules_version or None)
            options = codec_for(game).decode_options(request.options)
        text = await self._context.runtime.workers.run(
            _text_of, request.update, game, options, caller=caller.identity, kind="text"
        )
        if text is None:
            raise bad_request("update", f"is not one that a match of {game.id} could send")
        return v1.DescribeUpdateResponse(text=text)


def _text_of(update: v1.Update, game: Game, options: Options) -> str | None:
    try:
        return update_text(update, game, options)
    except Exception:  # A game's own text may raise anything on an event that was made up.
        return None
