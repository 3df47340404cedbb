"""GetHint."""

from typing import Final

from cardhall import v1
from cardhall.bots import thinks
from cardhall.bots.names import stand_in_for
from cardhall.engine import Chance
from cardhall.engine.moves.ranges import find
from cardhall.match import referee
from cardhall.match.game_faults import GameFailed
from cardhall.match.refusals import Reason, Refusal
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.api.checks import check_bot
from cardhall.service.api.context import ApiContext
from cardhall.service.runtime.autoplay import choose_at_once, choose_in_worker, turn_of

# A bot's random choices would say something about the match's seed, so a hint has a public one.
_PUBLIC_SEED: Final = bytes(32)


class HintHandlers:
    def __init__(self, context: ApiContext) -> None:
        self._context = context

    async def get_hint(self, caller: Caller, request: v1.GetHintRequest) -> v1.GetHintResponse:
        context = self._context
        match = await context.open_match(caller, request.match_id)
        position = match.position
        seat = policy.seat_of(caller, position, match.record)
        if not position.setup.header.table_rules.hints:
            raise Refusal(Reason.NOT_ALLOWED, "this match's table rules do not allow hints")
        game = position.setup.game
        if position.setup.rules.keeps_stalling:
            raise Refusal(Reason.GAME_WITHDRAWN, f"{game.id} keeps stalling, so it gives no hints")
        bot = check_bot(context.limits, request.bot or stand_in_for(game), game)
        moves = referee.state_for_turn(position, seat).legal_moves()
        context.hints.spend(caller.identity, context.clock.now())

        chance = Chance(_PUBLIC_SEED)
        index: int | GameFailed
        if len(moves) == 1:
            index = 0
        elif thinks(bot):
            turn = turn_of(position, await match.transcript_to(position), chance, seat)
            workers = context.runtime.workers
            with await workers.reserve(caller.identity, bot):
                index = await choose_in_worker(workers, bot, turn)
        else:
            try:
                index = choose_at_once(bot, position, seat, chance)
            except GameFailed as fault:
                index = fault
        if isinstance(index, GameFailed):  # The match goes on, or a loser could end it so.
            raise Refusal(Reason.SERVER_FAULT, f"there is no hint, because {index}")
        chosen, number = moves[index], None
        if chosen.range is not None:
            index, number = find(chosen, moves), chosen.number
        move = v1.LegalMove.FromString(position.setup.codec.legal_move_bytes(moves[index]))
        move.index = index
        return v1.GetHintResponse(move_number=position.move_number, move=move, number=number)
