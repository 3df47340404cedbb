"""Learning from the rules which cards cannot have lain where, as a void in a suit shows."""

from typing import Final

from mypy_extensions import mypyc_attr

from cardhall.engine.cards import Place
from cardhall.engine.sampling.paths import ANYWHERE, Ban
from cardhall.engine.sampling.replay import FAR, Replay

_SMALL_PILE: Final = 8  # Of a larger one, only the top cards are probed.
_TOP_CARDS: Final = 2
_MOST_STUDIES: Final = 3


@mypyc_attr(serializable=True)
class Bans:
    """They are guesses, made one card or one hand at a time, and only a few times for a step."""

    def __init__(self) -> None:
        self.by_code: dict[int, list[Ban]] = {}
        self._studied: list[int] = []

    def copy(self) -> "Bans":
        twin = Bans()
        twin.by_code = {code: bans.copy() for code, bans in self.by_code.items()}
        twin._studied = self._studied.copy()
        return twin

    def learn(self, replay: Replay, step: int) -> bool:
        """Play the step with each card in each hidden spot. False if that teaches nothing new."""
        if self._studied.count(step) >= _MOST_STUDIES or step == replay.stretch.first:
            return False
        self._studied.append(step)
        prober, paths = Replay(replay.stretch, replay.script, replay.random), replay.paths
        if (before := prober.state_before(step)) is None:
            return False
        layout, loose, has_learned = paths.layout(step), paths.loose_cards(), False
        for place, position, cards in _spots(replay, step, layout, set(loose)):
            candidates = sorted({paths.codes[card] for card in loose + cards})
            distances, codes = list[int](), paths.codes.copy()
            for code in candidates:
                for card in cards:
                    codes[card] = code
                state = prober.lay_out(before, layout, codes)
                distances.append(prober.play(state, step, force=True).distance)
            least = min(distances)
            banned = [it for at, it in enumerate(candidates) if least < distances[at] < FAR]
            ban = Ban(step, place, position)
            for code in banned:
                if ban not in self.by_code.setdefault(code, []):
                    self.by_code[code].append(ban)
                    has_learned = True
            if banned and position == ANYWHERE and place.seat == replay.stretch.steps[step].seat:
                break  # The mover's own hand explains it.
        if not has_learned:
            self._studied += [step] * _MOST_STUDIES
        return has_learned

    def drop(self, step: int) -> None:
        self._studied += [step] * _MOST_STUDIES
        for code, bans in self.by_code.items():
            self.by_code[code] = [ban for ban in bans if ban.step != step]

    def keep_those_true_of(self, agreeing: Replay) -> None:
        for ban in agreeing.paths.broken(self.by_code):
            self.drop(ban.step)


def _spots(
    replay: Replay, step: int, layout: dict[Place, list[int]], loose: set[int]
) -> list[tuple[Place, int, list[int]]]:
    """The hands and the single cards of piles that could be otherwise, the mover's hand first."""
    paths, spots = replay.paths, list[tuple[Place, int, list[int]]]()
    for place, cards in layout.items():
        if paths.position_of(cards[0], step) != ANYWHERE:
            top = cards if len(cards) <= _SMALL_PILE else cards[-_TOP_CARDS:]
            spots += [(place, paths.position_of(it, step), [it]) for it in top if it in loose]
        elif place.is_held_by(replay.stretch.viewer):
            continue
        elif kept := [it for it in cards if not paths.moves_in(it, step)]:
            is_movers = place.seat == replay.stretch.steps[step].seat
            spots.insert(0 if is_movers else len(spots), (place, ANYWHERE, kept))
    return spots
