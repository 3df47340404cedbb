import os
import random

from cardhall import v1
from cardhall.client import Client, Player, run_bot


def bot(turn: v1.Update) -> v1.LegalMove:
    """The server lists the legal moves, so a bot needs no rules. `turn.view` is what it sees."""
    return random.choice(turn.legal_moves)


if "CARDHALL_TOKEN" in os.environ:
    # A tournament or `cardhall conformance` has started this program, and says what to play.
    run_bot(bot, capacity=16)  # Matches at once, all on the clock: use 1 if your bot thinks.
else:
    with Client(os.environ.get("CARDHALL_SERVER", "127.0.0.1:50051")) as client:
        match = client.create_match("joker-poker", [Player(name="My bot"), "greedy", "random"])
        outcome = client.play(bot, match.seats[0])
        print(f"Match {match.match_id}: my bot ranked {outcome.ranks[0]} of 3.")
