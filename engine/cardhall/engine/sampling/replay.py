"""Playing a game again from a script, beside what one viewer saw of it."""

from collections.abc import Sequence
from typing import Any, Final, cast

from mypy_extensions import mypyc_attr

from cardhall.engine.cards import Card, Place, Zone
from cardhall.engine.chance.quick import PlayoutChance, QuickStream
from cardhall.engine.chance.secret import Chance
from cardhall.engine.errors import BadGame
from cardhall.engine.events import CardsMoved, Event, RoundStarted
from cardhall.engine.game import Game
from cardhall.engine.history import Step
from cardhall.engine.moves.notation import Move
from cardhall.engine.options import Options
from cardhall.engine.sampling.differences import Difference, cards_in, compare
from cardhall.engine.sampling.paths import Hop, Paths
from cardhall.engine.sampling.script import Script, ScriptedChance, Secret
from cardhall.engine.states.state import State

FAR: Final = 1 << 20  # The distance of a step that could not be played at all.

_DRAWN_FROM_TOP: Final = (Zone.DECK, Zone.DRAW_PILE)


@mypyc_attr(serializable=True)
class Stretch:
    """Steps as a viewer saw them, from one deal to a later deal or to the present."""

    def __init__(
        self, game: Game, options: Options, seats: int, viewer: int | None, steps: Sequence[Step]
    ) -> None:
        self.game = game
        self.options = options
        self.seats = seats
        self.viewer = viewer
        self.steps = steps  # The whole game's.
        self.first = 0
        self.last = len(steps) - 1
        self.start: State | None = None  # Just before the first step, unless that is step 0.
        self.view: object = None  # The viewer's after the last step, if it is then to act.
        self.ends_at_deal = False  # Whether the last step counts only until it deals again.
        # The kinds of event that have been found to show cards where they lie, as a peek does.
        self.showing: set[type] = set()
        self.effort = 0  # How many steps have been played.

    def wanted(self, step: int) -> list[object]:
        """What the viewer saw of a step: its events, and then who was to act."""
        events: list[object] = [*self.steps[step].events]
        if step < self.last:
            return [*events, self.steps[step + 1].seat]
        if self.ends_at_deal:
            return events[: first_deal(events)]
        return events if self.view is None else [*events, self.viewer, self.view]


@mypyc_attr(serializable=True)
class Outcome:
    """What came of playing one step."""

    def __init__(self, step: int) -> None:
        self.step = step
        # The steps whose moves it made. Answers are all made in the step of the last of them.
        self.made = range(0)
        self.seat_to_act: int | None = None
        self.state: State | None = None  # Afterwards. None if the rules could not play it.
        self.events: list[Event] = []  # With every card showing.
        self.is_legal = True
        self.distance = FAR  # From what the viewer saw.
        self.differences: list[Difference] = []


@mypyc_attr(serializable=True)
class Replay:
    """One playing of a stretch. It has its own copy of the script, which it completes."""

    def __init__(
        self, stretch: Stretch, script: Script, random: QuickStream, chance: Chance | None = None
    ) -> None:
        """`chance` decides the shuffles and rolls that the script does not."""
        self.stretch = stretch
        self.script = script.copy()
        self.random = random
        self.chance = ScriptedChance(self.script, chance or PlayoutChance(random.word()))
        self.paths = Paths([], stretch.viewer)
        self.secrets: list[Secret] = []
        # From a step's first wrong card on, each hop with the code that was seen to make it.
        self.misplaced: list[tuple[Hop, int]] = []
        self.state: State | None = None  # After the last step.
        self.fault: Outcome | None = None  # The first step that is not as the viewer saw it.

    def run(self) -> bool:
        """Whether the script gives the viewer exactly what it saw."""
        state = self.state_before(self.stretch.first)
        for step in range(self.stretch.first, self.stretch.last + 1):
            outcome = self.play(state, step, force=False)
            if outcome.distance:
                self.fault = outcome
                return False
            self.trace(outcome)
            state = outcome.state
        self.state = state
        return True

    def state_before(self, step: int) -> State | None:
        """With no checks on the way. None before step 0, or if the rules cannot get there."""
        start = self.stretch.start
        state = None if start is None else start.clone()
        for earlier in range(self.stretch.first, step):
            if (state := self.play(state, earlier, force=True).state) is None:
                break
        return state

    def play(self, state: State | None, step: int, force: bool) -> Outcome:
        """It changes the state. With `force`, it makes even a move that is not legal there."""
        stretch, outcome = self.stretch, Outcome(step)
        stretch.effort += 1
        self.chance.begin_step(step, outcome.events)
        try:
            if state is None:
                game, options = stretch.game, stretch.options
                state = game.start(stretch.seats, options, self.chance, outcome.events)
                outcome.seat_to_act = state.seat_to_act
            elif not self._make_moves(state, outcome, force):
                return outcome
            got = self._seen_of(state, outcome)
        except BadGame:
            raise
        except Exception:  # Rules may fail in a position that they could never have reached.
            return outcome
        outcome.state = state
        outcome.distance = 2 * compare(got, stretch.wanted(step), outcome.differences)
        outcome.distance += 0 if outcome.is_legal else 1
        return outcome

    def trace(self, outcome: Outcome) -> None:
        """Add the step that was just played to the paths and the secrets."""
        stretch, step, events = self.stretch, outcome.step, outcome.events
        assert outcome.state is not None
        if step == stretch.first:
            self.paths = Paths(outcome.state.deck(), stretch.viewer)
        self.paths.begin_step(step)
        while self.secrets and self.secrets[-1].step >= min(outcome.made, default=step):
            self.secrets.pop()
        self.secrets += self.chance.draws
        self.misplaced = []
        begin = first_deal(events) if step == stretch.first and step else 0
        end = first_deal(events) if step == stretch.last and stretch.ends_at_deal else FAR

        unmoved: dict[int, list[int | None]] = {}
        for made in outcome.made:
            move = self.script.moves[made] if self._hidden_parts(made) else stretch.steps[made].move
            unmoved[made] = [] if move is None else [*move.codes]
        shuffles: list[str] = []  # Those whose cards have not yet been found in one place.
        for index in range(begin, min(end, len(events) + 1)):
            shuffles += [label for before, label in self.chance.shuffles if before == index]
            shuffles = [
                it for it in shuffles if not self.paths.shuffle(self.script.shuffles[step, it], it)
            ]
            if index < len(events) and isinstance(events[index], CardsMoved):
                self._trace_cards(outcome, index, unmoved)
            elif index < len(events) and type(events[index]) in stretch.showing:
                self._trace_shown(outcome, index)
        self.secrets += [Secret(step, label) for label in shuffles]
        for made, codes in unmoved.items():
            hides = self._hidden_parts(made)
            if hides and not begin and (hides != ("cards",) or codes.count(None) < len(codes)):
                self.secrets.append(Secret(made))

    def lay_out(self, state: State, cards: dict[Place, list[int]], codes: list[int]) -> State:
        """A copy of the state with these cards in place, each having its code from `codes`."""
        twin = state.clone()
        twin.lay_out({place: [codes[card] for card in there] for place, there in cards.items()})
        return twin

    def _trace_cards(
        self, outcome: Outcome, index: int, unmoved: dict[int, list[int | None]]
    ) -> None:
        """`unmoved` has the codes of each step's move, with None for each that has moved."""
        paths, seen = self.paths, self.stretch.steps[outcome.step]
        event = cast(CardsMoved, outcome.events[index])
        wanted: Any = seen.events[index] if index < len(seen.events) else None
        # Where a card goes may depend on what it is, as when it is played unseen.
        is_same = isinstance(wanted, CardsMoved) and wanted.source == event.source
        shown = wanted.cards if is_same and wanted.count == event.count else ()
        source, target = paths.number_of(event.source), paths.number_of(event.target)
        block = paths.top_block(source, [card.code for card in event.cards])
        paths.tick()
        for number, card in enumerate(event.cards):
            copies = paths.copies_in(source, card.code)
            if block:
                moved = block[number]
            elif paths.is_meeting_place(source):
                moved = copies[self.random.below(len(copies))]
            elif event.count > 1 or event.source.face_up or event.source.zone in _DRAWN_FROM_TOP:
                moved = copies[-1]
            else:
                moved = self._copy_taken(copies, event.source, outcome, index)
            hop = paths.move(moved, target, number)
            if shown:
                self._note_seen(hop, card, shown[number])
            for made, codes in unmoved.items():
                if card.code in codes and event.source.is_held_by(self.stretch.steps[made].seat):
                    chosen = codes.index(card.code)
                    codes[chosen] = None
                    if "cards" in self._hidden_parts(made):
                        hop.move_step, hop.index = made, chosen
                    paths.note_choice_from(source)

    def _trace_shown(self, outcome: Outcome, index: int) -> None:
        event, seen = outcome.events[index], self.stretch.steps[outcome.step].events
        if index < len(seen) and type(seen[index]) is type(event):
            self.paths.tick()
            for got, wanted in zip(cards_in(event), cards_in(seen[index]), strict=False):
                self._note_seen(self.paths.pin(self.paths.latest_copy(got.code)), got, wanted)

    def _note_seen(self, hop: Hop, got: Card, wanted: Card) -> None:
        hop.is_seen = not self.misplaced and got.code == wanted.code
        if not hop.is_seen:
            self.misplaced.append((hop, wanted.code))

    def _copy_taken(self, copies: list[int], source: Place, outcome: Outcome, index: int) -> int:
        """Which of some equal cards left a hidden pile. An event does not say."""
        paths, key = self.paths, (outcome.step, index)
        if len(copies) > 1 and outcome.state is not None:
            left = dict(outcome.state._places()).get(source, [])
            pile = paths.cards_in(paths.number_of(source))
            rests = [[paths.codes[it] for it in pile if it != copy] for copy in copies]
            fits = [_count_alike(rest, left) for rest in rests]
            copies = [copy for at, copy in enumerate(copies) if fits[at] == max(fits)]
        if len(copies) == 1:
            self.script.taken[key] = paths.last_hop(copies[0]).position
        usual = [it for it in copies if paths.last_hop(it).position == self.script.taken.get(key)]
        return (usual or copies)[-1]

    def _make_moves(self, state: State, outcome: Outcome, force: bool) -> bool:
        """The state never holds an answer, whose cards a mender may have moved by the last one."""
        step, question = outcome.step, state.open_question
        seat, move, _ = self.stretch.steps[step]
        earlier = 0
        if question is not None and move is not None and seat in question.waiting:
            earlier = question.waiting.index(seat)
            if earlier + 1 < len(question.waiting) and not question.is_ended_by(move):
                outcome.seat_to_act = question.waiting[earlier + 1]
                return True
        outcome.made = range(max(1, step - earlier), step + 1)
        for made in outcome.made:
            if not self._make_move(state, made, outcome, force):
                return False
        outcome.seat_to_act = state.seat_to_act
        return True

    def _make_move(self, state: State, step: int, outcome: Outcome, force: bool) -> bool:
        seat, move, _ = self.stretch.steps[step]
        assert seat is not None
        assert move is not None
        state._chance = self.chance
        if state.turn != seat:  # The step before is at fault already.
            state.turn, state._legal = seat, None
        if move.concealed:
            scripted = self.script.moves.get(step)
            if scripted is None or (force and not state.allows(scripted)):
                events = self.stretch.steps[outcome.step].events
                scripted = self._hidden_move(state, Step(seat, move, events), move)
            if scripted is None:
                return False
            move = self.script.moves[step] = scripted
        if not state.allows(move):
            outcome.is_legal = False
            if not force or state.is_over:
                return False
            state._legal = (move,)
        state.apply(move, outcome.events)
        return True

    def _hidden_move(self, state: State, step: Step, seen: Move) -> Move | None:
        """Any legal move that looks like this one, with as many cards as were seen to move."""
        moved = [it for it in step.events if isinstance(it, CardsMoved)]
        counts = [it.count for it in moved if it.source.is_held_by(step.seat)]
        legal, other = state.legal_moves(), None
        order = list(range(len(legal)))
        self.random.shuffle(order)
        for index in order:
            move = legal[index]
            if (numbers := move.range) is not None and seen.has_number:
                move = move.with_number(seen.number) if seen.number in numbers else move
            elif numbers is not None and self.random.below(2):
                width = numbers.highest - numbers.lowest + 1
                move = move.with_number(numbers.lowest + int(self.random.fraction() * width))
            fits = not move.cards or not counts or len(move.cards) in counts
            if (fits or other is None) and state.notation.as_seen_by_others(move) == seen:
                if fits:
                    return move
                other = move
        return other

    def _hidden_parts(self, step: int) -> tuple[str, ...]:
        move = self.stretch.steps[step].move
        if move is None or not move.concealed:
            return ()
        return self.stretch.game.notation.forms[move.kind].hides

    def _seen_of(self, state: State, outcome: Outcome) -> list[object]:
        """As Stretch.wanted()."""
        stretch = self.stretch
        events: list[object] = [event.seen_by(stretch.viewer) for event in outcome.events]
        if outcome.step < stretch.last:
            return [*events, outcome.seat_to_act]
        if stretch.ends_at_deal:
            return events[: first_deal(events)]
        if stretch.view is None:
            return events
        to_act = stretch.viewer if stretch.viewer in state.seats_to_act else state.seat_to_act
        return [*events, to_act, state.view(stretch.viewer)]


def _count_alike(one: list[int], other: list[int]) -> int:
    return sum([code == other[at] for at, code in enumerate(one[: len(other)])])


def first_deal(events: Sequence[object]) -> int:
    """Where the first RoundStarted is, or else the end."""
    for index, event in enumerate(events):
        if isinstance(event, RoundStarted):
            return index
    return len(events)
