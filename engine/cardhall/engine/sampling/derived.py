"""The sampler of a game that has none: deals in which the rules show a seat just what it saw.

It finds one such deal by replaying the round and mending what differs. It then walks from deal to
deal by random changes, and keeps each only if a replay agrees, so that every agreeing deal is as
likely in the long run. Bans, which it learns by probing the rules, only save it vain replays.
"""

from collections import deque
from collections.abc import Sequence
from typing import Any, Final, Literal

from mypy_extensions import mypyc_attr

from cardhall.engine.chance.quick import QuickStream, stream_from
from cardhall.engine.chance.secret import Chance
from cardhall.engine.errors import NoDealFound
from cardhall.engine.game import Game
from cardhall.engine.history import Step
from cardhall.engine.model import View
from cardhall.engine.options import Options
from cardhall.engine.places import MOST_SEATS
from cardhall.engine.sampling.bans import Bans
from cardhall.engine.sampling.deals import Deals
from cardhall.engine.sampling.mending import Mender, vary
from cardhall.engine.sampling.replay import Replay, Stretch, first_deal
from cardhall.engine.sampling.script import Script, ScriptedChance, Secret
from cardhall.engine.states.state import State

_NOT_FOUND: Final = "no deal was found that agrees with all that the seat has seen"

# In steps played, so that the same history always gives the same answer.
_LEAST_EFFORT: Final = 12_000
_EFFORT_FOR_A_STEP: Final = 30

_SECRETS_TRIED: Final = 24  # The latest of a stretch, to see if they could be otherwise.
_VALUES_TRIED: Final = 6
_PAIRS_TRIED: Final = 30
_CHANGES_OF_TIED_SECRETS: Final = 6  # For each sample.
_FIRST_WALKS: Final = 2  # Away from the deal that was found first.
_MOST_SMALL_CHANGES: Final = 16  # For each sample, when few large ones are kept.


@mypyc_attr(serializable=True)
class Found:
    """The best replay that was found of a stretch, and what was learned on the way."""

    def __init__(self, stretch: Stretch, script: Script) -> None:
        self.bans = Bans()
        self._random = stream_from(stretch.first)
        self._most_effort = _LEAST_EFFORT + _EFFORT_FOR_A_STEP * (stretch.last - stretch.first)
        self.agrees = False
        self.replay = self._mended(stretch, script)
        while not self.agrees and stretch.effort < self._most_effort:
            other = self._mended(stretch, self._changed_script())
            if _progress(other) >= _progress(self.replay) or not self._random.below(20):
                self.replay = other
            elif other.fault is not None and not other.secrets:
                self.bans.learn(other, other.fault.step)
        self.free_secrets: list[Secret] = []  # Each could be otherwise.
        self.tied_secrets: list[Secret] = []  # Some could be together, as dice of a known sum.
        if self.agrees:
            self._sort_secrets()

    def _mended(self, stretch: Stretch, script: Script) -> Replay:
        while True:
            mender = Mender(Replay(stretch, script, self._random))
            mender.run(self._most_effort)
            replay, script = mender.replay, mender.replay.script
            self.agrees = replay.fault is None and not mender.is_patched
            if not mender.is_patched or stretch.effort >= self._most_effort:
                return replay

    def _changed_script(self) -> Script:
        replay, random = self.replay, self._random
        fault, script, paths = replay.fault, replay.script.copy(), replay.paths.copy()
        assert fault is not None
        secrets = [secret for secret in replay.secrets if secret.step <= fault.step]
        if secrets and random.below(4) < (3 if fault.differences else 1):
            vary(script, secrets, fault.differences, random)
            return script
        if not self.bans.learn(replay, fault.step) and not paths.broken(self.bans.by_code):
            self.bans.drop(fault.step)  # None is broken, and yet the step fails.
        length = 0 if paths.broken(self.bans.by_code) else 1 << random.below(9)
        if not paths.walk(length, self.bans.by_code, random):
            for ban in paths.broken(self.bans.by_code)[:1]:
                self.bans.drop(ban.step)
        replay.stretch.effort += paths.take_effort()
        paths.write_to(script, replay.stretch.game.notation)
        return script

    def _sort_secrets(self) -> None:
        others: list[Secret] = []
        for secret in self.replay.secrets[-_SECRETS_TRIED:]:
            kind = self._kind_of(secret)
            if kind != "shown":
                (self.free_secrets if kind == "free" else others).append(secret)
        for _ in range(_PAIRS_TRIED if len(others) > 1 else 0):
            self._random.shuffle(others)
            if self._replay_without(others[:2])[1]:
                self.tied_secrets = others
                return

    def _kind_of(self, secret: Secret) -> Literal["free", "shown", "neither"]:
        for _ in range(_VALUES_TRIED):
            other, is_another_game = self._replay_without([secret])
            if is_another_game:
                return "free"
            for got, wanted in [] if other.fault is None else other.fault.differences:
                script = other.script.copy()
                if secret.steer(script, got, wanted) and self._is_unchanged(secret, script):
                    return "shown"
        return "neither"

    def _replay_without(self, secrets: list[Secret]) -> tuple[Replay, bool]:
        """With these drawn afresh, and whether it agrees though one of them has changed."""
        script = self.replay.script.copy()
        for secret in secrets:
            secret.forget(script)
        other = Replay(self.replay.stretch, script, self._random)
        agrees = other.run()
        return other, agrees and not all(self._is_unchanged(it, other.script) for it in secrets)

    def _is_unchanged(self, secret: Secret, script: Script) -> bool:
        return secret.value_in(script) == secret.value_in(self.replay.script)


@mypyc_attr(serializable=True)
class DerivedDeals(Deals):
    """Each deal is a state that a replay has reached, and follows from the one before."""

    def __init__(self, found: Found) -> None:
        self._replay = found.replay
        self._free_secrets = found.free_secrets
        self._tied_secrets = found.tied_secrets.copy()
        self._bans = found.bans.copy()
        self._bans.keep_those_true_of(found.replay)
        self._tried = 0
        self._kept = 0

    def draw(self, random: QuickStream) -> object:
        for _ in range(1 if self._tried else 1 + _FIRST_WALKS):
            self._change_everything(random)
            for _ in range(_CHANGES_OF_TIED_SECRETS if self._tied_secrets else 0):
                random.shuffle(self._tied_secrets)
                self._try(0, False, self._tied_secrets[: 2 + random.below(2)], random)
            refused = self._tried - self._kept
            count = min(_MOST_SMALL_CHANGES, 6 * refused // (self._kept + 1))
            for _ in range(count if count or random.below(6) else 1):
                self._change_a_little(random)
        return self._replay

    def state_of(self, deal: Any, chance: Chance) -> State:
        """The deck keeps its order, of which the seat may know something."""
        state = self.preview(deal).clone()
        script = Script()
        script.draws = deal.script.draws.copy()
        state._chance = ScriptedChance(script, chance) if script.draws else chance
        return state

    def preview(self, deal: Any) -> State:
        state: State = deal.state
        viewer = self._replay.stretch.viewer
        return state if viewer is None or state.open_question is None else state.for_seat(viewer)

    def _change_everything(self, random: QuickStream) -> None:
        while True:
            refusal = self._try(self._long_walk(), True, self._free_secrets, random)
            if refusal is None or not self._learn_from(refusal):
                break
        self._tried += 1
        self._kept += refusal is None

    def _change_a_little(self, random: QuickStream) -> None:
        """Some changes ignore the bans, so that one which is wrong is found out."""
        secrets = self._replay.secrets
        if secrets and random.below(2):
            chosen = [secrets[random.below(len(secrets))] for _ in range(1 + random.below(2))]
            self._try(0, False, chosen, random)
        elif random.below(4):
            self._try(1 << random.below(4), random.below(2) == 0, [], random)
        else:
            self._try(self._long_walk(), False, [], random)

    def _long_walk(self) -> int:
        return 8 + 4 * len(self._replay.paths.loose_cards())

    def _try(
        self, length: int, heeds_bans: bool, secrets: list[Secret], random: QuickStream
    ) -> Replay | None:
        """Go to a changed deal if it agrees, or else return its replay."""
        now = self._replay
        paths, script = now.paths.copy(), now.script.copy()
        if not paths.walk(length, self._bans.by_code if heeds_bans else {}, random):
            return now
        paths.write_to(script, now.stretch.game.notation)
        for secret in secrets:
            secret.forget(script)
        other = Replay(now.stretch, script, random)
        if not other.run():
            return other
        self._replay = other
        if not heeds_bans:
            self._bans.keep_those_true_of(other)
        return None

    def _learn_from(self, refused: Replay) -> bool:
        if refused.fault is None or not self._bans.learn(self._replay, refused.fault.step):
            return False
        self._bans.keep_those_true_of(self._replay)
        return True


class _Opening:
    """Where a stretch begins: the state before a deal, and what the rounds so far have fixed."""

    def __init__(self, stretch: Stretch, script: Script) -> None:
        self.key = stretch.game, stretch.options, stretch.seats, stretch.viewer
        self.steps = stretch.steps[: stretch.first + 1]
        self.state = stretch.start
        self.script = script
        self.is_final = False  # A secret of the round that begins here may matter in later ones.


# So that a bot does not work through the earlier rounds again at every turn.
_openings: Final[deque[_Opening]] = deque(maxlen=64)


def find_deal(game: Game, options: Options, seat: int, view: View, steps: Sequence[Step]) -> Found:
    """Raises NoDealFound. Of the earlier rounds, it needs only some way they could have gone."""

    def stretch_from(opening: _Opening | None, last: int) -> Stretch:
        stretch = Stretch(game, options, len(view.seats), seat, steps)
        stretch.last, stretch.ends_at_deal = (len(steps) - 1, False) if last < 0 else (last, True)
        stretch.view = view
        if opening is not None:
            stretch.first, stretch.start = len(opening.steps) - 1, opening.state
        return stretch

    opening = _latest_opening(stretch_from(None, -1))
    for step in range(len(opening.steps), len(steps)):
        if opening.is_final:
            break
        if first_deal(steps[step].events) == len(steps[step].events):
            continue
        found = Found(stretch_from(opening, step), opening.script)
        if found.free_secrets or found.tied_secrets:
            opening.is_final = True
            break
        following = stretch_from(None, -1)
        following.first, following.start = step, found.replay.state_before(step)
        if following.start is None:
            raise NoDealFound(_NOT_FOUND)
        script = Script()
        script.draws = found.replay.script.draws
        # The step may make the answers of those just before it too.
        script.moves = {
            at: it for at, it in found.replay.script.moves.items() if at > step - MOST_SEATS
        }
        opening = _Opening(following, script)
        _openings.append(opening)
    found = Found(stretch_from(opening, -1), opening.script)
    if not found.agrees and opening.state is not None:
        found = Found(stretch_from(None, -1), Script())
    if not found.agrees:
        raise NoDealFound(_NOT_FOUND)
    return found


def _latest_opening(whole: Stretch) -> _Opening:
    latest = _Opening(whole, Script())
    for opening in reversed(list(_openings)):
        count = len(opening.steps)
        is_later = opening.key == latest.key and count > len(latest.steps)
        if is_later and opening.steps == whole.steps[:count]:
            latest = opening
    return latest


def _progress(replay: Replay) -> tuple[int, int]:
    fault = replay.fault
    return (replay.stretch.last + 1, 0) if fault is None else (fault.step, -fault.distance)
