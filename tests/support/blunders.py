"""Logs of a search bot with blunders planted in it."""

import random

from cardhall import v1
from cardhall.bots import Search, Turn
from cardhall.engine.chance.secret import seed_from_text
from cardhall.match import referee
from cardhall.match.position import PLAYER, Position
from cardhall.match.replay.loop import full_entry
from cardhall.match.setup import id_from, new_header, new_secret

_BLUNDER_RATE = 0.4


def log_with_blunders(game_id, seed, options=None):
    """Search plays both seats. Now and then seat 0 makes the move that greedy likes least.

    Gives the log, and by move number the index of each move that a blunder replaced.
    """
    rng, seed = random.Random(seed), seed_from_text(str(seed))
    options = v1.GameOptions(**{game_id.replace("-", "_"): options or {}})
    header = new_header(game_id, 2, options, v1.Timing(), 0, secret=new_secret(seed))
    header.match_id = id_from(seed)
    position, planted, events = Position.opening(header), {}, []
    log = v1.Log(header=header, notes={"occupants": [{"name": "careless"}, {"name": "careful"}]})

    def add(after):
        log.entries.append(full_entry(after))
        events.extend(after.events)
        return after

    for seat in range(2):
        position = add(referee.join(position, 0, seat))
    position = add(referee.start(position, 0))
    game, options = position.setup.game, position.setup.options
    while (seat := position.seat_to_act) is not None:
        view, legal = position.state.view(seat), position.state.legal_moves()
        history = [event.seen_by(seat) for event in events] if len(legal) > 1 else []
        turn = Turn(
            game, options, view, legal, position.move_number, position.chance, seat, history
        )
        index = Search()(turn)
        worths = [game.heuristic.worth(move, view, options) for move in legal]
        if seat == 0 and min(worths) < worths[index] and rng.random() < _BLUNDER_RATE:
            planted[position.move_number] = index
            index = worths.index(min(worths))
        position = add(referee.move(position, 0, seat, index, PLAYER))
    add(referee.end(position, 0, v1.MATCH_STATUS_FINISHED))
    return log, planted
