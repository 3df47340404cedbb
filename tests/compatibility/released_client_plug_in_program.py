"""Plays the example games by index and label. The last release's client is on its path."""

import sys

import cardhall.client
from cardhall import v1
from cardhall.client import Client, Player

address, folder = sys.argv[1:]
assert cardhall.client.__file__.startswith(folder)


def by_label(turn):
    return max(turn.legal_moves, key=lambda move: move.label).index


with Client(address) as client:
    games = {game.id: game for game in client.list_games()}
    for game_id in ("kuhn-poker", "hearts", "euchre"):
        others = ["random"] * (games[game_id].min_seats - 1)
        match = client.create_match(game_id, [Player(), *others], seed="released")
        outcome = client.play(by_label, match.seats[0])
        assert outcome.status == v1.MATCH_STATUS_FINISHED, outcome
    options = {"challenger": "first", "turns": 6}  # Its seats race, and the losers are refused.
    match = client.create_match("cheat", [Player(), Player(), "greedy", Player()], options=options)
    (outcome,) = client.play_many(by_label, match.seats).values()
    assert outcome.status == v1.MATCH_STATUS_FINISHED, outcome
print("done")
