"""What the bots and the sampler make of seeded positions.

`python -m tests.bots.released_choices`, run by the first release's Python, wrote
tests/golden/bot-choices.json. So this module uses only what that release has.
"""

import json
from hashlib import sha256
from itertools import islice
from random import Random

from cardhall.bots import get_bot, play_game
from cardhall.engine import get_game
from cardhall.engine.chance import seed_from_text
from cardhall.engine.sampling import Sampler

TABLES = {
    "junipoak": ("junipoak", 2, {}),
    "junipoak with the Shamrock": ("junipoak", 5, {"shamrock": True, "single_lap": True}),
    "five-crowns-junior": ("five-crowns-junior", 2, {}),
    "five-crowns-junior with every star": ("five-crowns-junior", 4, {"stars_per_color": 5}),
    "five-crowns-melds": ("five-crowns-melds", 2, {"rounds": 2}),
    "five-crowns-melds with the full deck": ("five-crowns-melds", 6, {"full_deck": True}),
    "joker-poker": ("joker-poker", 2, {}),
    "joker-poker with three packs": ("joker-poker", 7, {"ace_high": True, "any_suit_runs": True}),
}
SEARCHES = 6  # At each table.


def choices_at(table):
    game_id, seats, chosen = TABLES[table]
    game, turns, choices = get_game(game_id), [], {"greedy": [], "random": []}

    def recording(name):
        def bot(turn):
            index = get_bot(name)(turn)
            if len(turn.legal_moves) > 1:
                turns.append(turn)
                choices[name].append(index)
            return index

        return bot

    bots = [recording("random" if seat == 1 else "greedy") for seat in range(seats)]
    for deal in range(3):
        play_game(game, game.resolve_options(chosen), seed_from_text(f"{table} {deal}"), bots)

    # Search mostly agrees with greedy, so its choices would miss most changes to the sampler.
    samples = [_sampled_cards(turn) for turn in turns[:: len(turns) // 12]]
    open_turns = [turn for turn in turns if turn.legal_moves[0].kind != "draw"]
    searched = islice(open_turns[:: len(open_turns) // SEARCHES], SEARCHES)
    return {
        **{name: _digest(indexes) for name, indexes in choices.items()},
        "samples": _digest(samples),
        "search": " ".join(str(get_bot("search:100")(turn)) for turn in searched),
    }


def _sampled_cards(turn):
    state = Sampler(turn.game, turn.options, turn.seat, turn.view, turn.history).sample(Random(1))
    return [[card.code for card in pile.cards] for pile in state.piles()]


def _digest(values):
    return sha256(repr(values).encode()).hexdigest()[:16]


if __name__ == "__main__":
    print(json.dumps({table: choices_at(table) for table in TABLES}, indent=2))
