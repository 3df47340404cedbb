"""A replay that changes its script as it goes, to show each card that the viewer saw."""

from itertools import takewhile
from typing import Final

from cardhall.engine.cards import Card
from cardhall.engine.chance.quick import QuickStream
from cardhall.engine.events import CardsMoved
from cardhall.engine.sampling.differences import Difference, cards_in
from cardhall.engine.sampling.paths import Hop
from cardhall.engine.sampling.replay import Outcome, Replay
from cardhall.engine.sampling.script import Script, Secret
from cardhall.engine.states.state import State

_MOST_REWINDS: Final = 5  # For one step. Each goes four times as far back as the one before.
_TRIES_WITH_OTHER_SECRETS: Final = 12


class Mender:
    """To save starting again after each change, it puts the changed cards into an earlier state.

    The rules may have noted the old cards elsewhere, so only a pass with no such patch is proof.
    It plays on past other faults, since later steps show which cards the earlier ones had.
    """

    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.is_patched = False
        self._faults: list[Outcome] = []
        self._before: list[State | None] = []  # From the stretch's first step.
        self._rewinds: dict[int, int] = {}

    def run(self, most_effort: int) -> None:
        replay, stretch = self.replay, self.replay.stretch
        self._before = [replay.state_before(stretch.first)]
        while (step := stretch.first + len(self._before) - 1) <= stretch.last:
            outcome = self._play(step)
            if outcome.state is not None:
                replay.trace(outcome)
            stretch.effort += replay.paths.take_effort()
            rewinds = self._rewinds.get(step, 0)
            may_rewind = rewinds < _MOST_REWINDS and stretch.effort < most_effort
            if outcome.distance and may_rewind and self._is_worth_rewinding(outcome):
                self._rewinds[step] = rewinds + 1
                self._rewind(max(stretch.first, step + 1 - (1 << 2 * rewinds)))
                continue
            if outcome.distance:
                self._faults.append(outcome)
            if outcome.state is None or not self._moves_cards_alike(outcome):
                break
            self._before.append(outcome.state)
        else:
            replay.state = self._before[-1]
        stretch.effort += replay.paths.take_effort()
        replay.fault = self._faults[0] if self._faults else None

    def _play(self, step: int) -> Outcome:
        """With the best of a few values for the step's own rolls and hidden numbers."""
        replay = self.replay
        best = self._play_once(step)
        secrets = replay.chance.draws.copy()
        if (move := replay.script.moves.get(step)) is not None and (move.has_number or move.choice):
            secrets.append(Secret(step))
        if not best.distance or not secrets:
            return best
        kept = replay.script.copy()
        for _ in range(_TRIES_WITH_OTHER_SECRETS):
            vary(replay.script, secrets, best.differences, replay.random)
            outcome = self._play_once(step)
            if not outcome.distance:
                return outcome
            if outcome.distance <= best.distance:
                best, kept = outcome, replay.script.copy()
            replay.script.draws, replay.script.moves = kept.draws.copy(), kept.moves.copy()
        return self._play_once(step)

    def _play_once(self, step: int) -> Outcome:
        before = self._before[-1]
        return self.replay.play(None if before is None else before.clone(), step, force=True)

    def _is_worth_rewinding(self, outcome: Outcome) -> bool:
        """Brings the cards that were seen to where they were seen, if they are not there."""
        replay = self.replay
        if not outcome.is_legal and any(
            self._bring_moves_cards(outcome, it) for it in outcome.made
        ):
            return True
        if outcome.state is None:
            return self.is_patched
        paths = replay.paths
        if self._finds_showing_event(outcome):
            return True
        wrong = replay.misplaced or self._misplaced_in_view(outcome)
        brought = list(takewhile(lambda it: paths.bring(it[1], it[0], replay.random), wrong))
        if brought:
            paths.write_to(replay.script, replay.stretch.game.notation)
        return bool(brought)

    def _bring_moves_cards(self, outcome: Outcome, made: int) -> bool:
        replay, paths = self.replay, self.replay.paths
        (seat, move, _), events = (
            replay.stretch.steps[made],
            replay.stretch.steps[outcome.step].events,
        )
        held = [it for it in events if isinstance(it, CardsMoved) and it.source.is_held_by(seat)]
        if move is None or not held or outcome.step == replay.stretch.first:
            return False
        place = held[0].source
        codes = [card.code for card in held[0].cards if card in move.cards]
        there = [paths.codes[card] for card in paths.layout(outcome.step).get(place, [])]
        if all(there.count(code) >= codes.count(code) for code in codes):
            return False
        paths.begin_step(outcome.step)
        paths.tick()
        number = paths.number_of(place)
        paths.note_choice_from(number)
        if not all(paths.bring(code, paths.anywhere_in(number), replay.random) for code in codes):
            outcome.state = None
            return False
        paths.write_to(replay.script, replay.stretch.game.notation)
        return True

    def _finds_showing_event(self, outcome: Outcome) -> bool:
        """A card in an event that changes with the deal is taken to have been seen where it lay."""
        stretch = self.replay.stretch
        known = len(stretch.showing)
        for got, wanted in zip(outcome.events, stretch.steps[outcome.step].events, strict=False):
            is_comparable = type(got) is type(wanted) and not isinstance(got, CardsMoved)
            if is_comparable and not self.replay.misplaced and cards_in(got) != cards_in(wanted):
                stretch.showing.add(type(got))
        return len(stretch.showing) > known

    def _misplaced_in_view(self, outcome: Outcome) -> list[tuple[Hop, int]]:
        paths, wrong = self.replay.paths, list[tuple[Hop, int]]()
        for got, wanted in outcome.differences if self._moves_cards_alike(outcome) else []:
            if isinstance(got, Card) and isinstance(wanted, Card):
                hop = paths.pin(paths.latest_copy(got.code))
                hop.is_seen = False
                wrong.append((hop, wanted.code))
        return wrong

    def _moves_cards_alike(self, outcome: Outcome) -> bool:
        stretch = self.replay.stretch
        if not outcome.distance or (outcome.step == stretch.last and stretch.ends_at_deal):
            return True
        got = [it for it in outcome.events if isinstance(it, CardsMoved)]
        wanted = [it for it in stretch.steps[outcome.step].events if isinstance(it, CardsMoved)]
        return len(got) == len(wanted) and all(map(_are_alike, got, wanted))

    def _rewind(self, step: int) -> None:
        replay = self.replay
        del self._before[step - replay.stretch.first + 1 :]
        self._faults = [fault for fault in self._faults if fault.step < step]
        self.is_patched = step > replay.stretch.first
        if self.is_patched and (state := self._before[-1]) is not None:
            self._before[-1] = replay.lay_out(state, replay.paths.layout(step), replay.paths.codes)
        replay.paths.begin_step(step)


def _are_alike(one: CardsMoved, other: CardsMoved) -> bool:
    return one.count == other.count and one.source == other.source and one.target == other.target


def vary(
    script: Script, secrets: list[Secret], differences: list[Difference], random: QuickStream
) -> None:
    """Change a secret, most likely a recent one: to a value that was seen, or else at random."""
    count = min(len(secrets), 2 << random.below(4) if random.below(8) else len(secrets))
    recent = secrets[len(secrets) - count :]
    random.shuffle(recent)
    for secret in recent if random.below(8) else []:
        if any(secret.steer(script, it.got, it.wanted) for it in differences):
            return
    recent[0].forget(script)
