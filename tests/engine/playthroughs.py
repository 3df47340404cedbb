"""A short game of each kind in words. A change to one of these is a change to the rules."""

from pathlib import Path

from cardhall.engine import all_games
from cardhall.engine.text import Narrator
from tests.engine.setups import Setup

FOLDER = Path(__file__).parents[1] / "golden" / "playthroughs"

# Seats and options that keep a game short. A game not named here is played with its defaults.
SHORT = {
    "junipoak": (4, {"shamrock": True, "max_rounds": 2}),
    "five-crowns-junior": (2, {"stars_per_color": 4, "max_laps": 3}),
    "five-crowns-melds": (3, {"rounds": 1}),
    "joker-poker": (3, {}),
}


def path_of(game):
    return FOLDER / f"{game.id}.v{game.rules_version}.txt"


def playthrough(game):
    setup = Setup(game, *SHORT.get(game.id, (game.min_seats, {})), seed="golden")
    narrator, events = Narrator(game), []
    lines = [f"{game.title}, rules version {game.rules_version}", repr(setup.options), ""]
    last_round = 0
    for state, move in setup.positions(events):
        lines += [f"    {told}" for told in map(narrator.event, events) if told]
        events.clear()
        if len(state.score_sheet) + 1 != last_round or move is None:
            last_round = len(state.score_sheet) + 1
            lines += ["", *narrator.table(state.open_view()), ""]
        if move is not None:
            choices = [f"[{each}]" if each == move else str(each) for each in state.legal_moves()]
            hand = narrator.style.cards(state.view(state.turn).hand)
            lines.append(f"{state.move_number}. Seat {state.turn} ({hand}): {', '.join(choices)}")
    result = state.result
    lines += [narrator.ending(result), f"Scores {result.scores}, ranks {result.ranks}", ""]
    return "\n".join(lines)


def write_missing():
    """Write the playthroughs that do not exist yet, and return their paths."""
    missing = [game for game in all_games() if not path_of(game).exists()]
    for game in missing:
        FOLDER.mkdir(parents=True, exist_ok=True)
        path_of(game).write_text(playthrough(game), encoding="utf-8", newline="\n")
    return [path_of(game) for game in missing]
