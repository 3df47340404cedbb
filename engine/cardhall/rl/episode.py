"""One game, played an action at a time."""

from mypy_extensions import mypyc_attr

from cardhall.engine.errors import IllegalMove
from cardhall.engine.features import Features
from cardhall.engine.game import Game
from cardhall.engine.model import Result
from cardhall.engine.options import Options
from cardhall.engine.payoffs import final_standings
from cardhall.engine.states.state import State
from cardhall.rl.spaces import Choice, Spaces


@mypyc_attr(serializable=True)
class Episode:
    def __init__(self, spaces: Spaces, state: State, skip_forced: bool) -> None:
        self._spaces = spaces
        self._skip_forced = skip_forced
        self.state = state
        if skip_forced:
            # A game with no choice in it still starts with one step, which brings its reward.
            skipped = state.clone()
            _make_forced_moves(skipped)
            self.state = state if skipped.is_over else skipped
        self.choice = Choice(spaces, self.state.legal_moves(), skip_forced)

    def take(self, action: int) -> None:
        """Raises IllegalMove, and changes nothing, if the action is masked out."""
        index = self.choice.take(action)
        if index is None:
            return
        self.state.apply(self.state.legal_moves()[index])
        if self._skip_forced:
            _make_forced_moves(self.state)
        self.choice = Choice(self._spaces, self.state.legal_moves(), self._skip_forced)

    def observe(self, seat: int, out: Features) -> None:
        """Another seat's picks are as secret as its hand."""
        picked = self.choice.picked if seat == self.state.turn else []
        self._spaces.write_state(self.state, seat, picked, out)

    def observe_table(self, out: Features) -> None:
        """For a central critic: which seat is to act, and then what each seat observes."""
        out.one_hot(self.state.seat_to_act, self.state.seat_count)
        for seat in range(self.state.seat_count):
            self.observe(seat, out)


def take_all(episodes: list[Episode], actions: list[int]) -> list[int]:
    """One action in each, or none if any is masked out. Returns the episodes that have ended."""
    for number, episode in enumerate(episodes):
        if not episode.choice.allows(actions[number]):
            raise IllegalMove(f"in game {number}, {episode.choice.refusal(actions[number])}")
    ended = []
    for number, episode in enumerate(episodes):
        episode.take(actions[number])
        if episode.state.is_over:
            ended.append(number)
    return ended


def observe_all(episodes: list[Episode], out: Features, masks: bytearray) -> list[int]:
    """Write what the seat to act in each episode sees and may do. Returns those seats."""
    width = len(masks) // len(episodes)
    for number, episode in enumerate(episodes):
        episode.observe(episode.state.turn, out)
        episode.choice.mark(masks, number * width)
    return [episode.state.turn for episode in episodes]


def rewards_of(game: Game, result: Result) -> list[float]:
    """By seat: its points, or the share of its opponents below it less the share above it."""
    if game.points is not None:
        return final_standings(game, result)
    ranks = result.ranks
    opponents = len(ranks) - (len(ranks) // game.team_count if game.team_count else 1)
    return [sum([(rank < it) - (rank > it) for it in ranks]) / opponents for rank in ranks]


def least_reward(game: Game, seats: int, options: Options) -> float:
    return -1.0 if game.points is None else float(game.points.bounds(seats, options)[0])


def _make_forced_moves(state: State) -> None:
    legal = state.legal_moves()
    while len(legal) == 1:
        state.apply(legal[0])
        legal = state.legal_moves()
