"""DescribeUpdate."""

from traceback import extract_tb
from typing import Final, NamedTuple

from cardhall import v1
from cardhall.bots import update_text
from cardhall.engine import Game, get_game
from cardhall.engine.options import Options
from cardhall.engine.protobuf import codec_for
from cardhall.match.refusals import bad_request, engine_errors_as_refusals
from cardhall.service.access.callers import Caller
from cardhall.service.api.context import ApiContext

MOST_UPDATE_BYTES: Final = 256 * 1024


class _Raised(NamedTuple):
    what: str  # It can quote the update, so it goes only to the caller.
    where: str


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
        runtime = self._context.runtime
        text = await runtime.workers.run(
            _text_of, request.update, game, options, caller=caller.identity, kind="text"
        )
        if isinstance(text, _Raised):
            # Not an error, since any caller can bring it about with an update that was made up.
            runtime.log.info("an update could not be described", game=game.id, where=text.where)
            why = f"is not one that {game.id} can describe: it raised {text.what}"
            raise bad_request("update", why)
        return v1.DescribeUpdateResponse(text=text)


def _text_of(update: v1.Update, game: Game, options: Options) -> str | _Raised:
    try:
        return update_text(update, game, options)
    except Exception as error:
        frame = extract_tb(error.__traceback__)[-1]
        where = f"{type(error).__name__} in {frame.name}, {frame.filename}:{frame.lineno}"
        return _Raised(f"{type(error).__name__}: {error}", where)
