"""The path that each card took through a round, and how two cards can exchange theirs.

Two cards *meet* when they are shuffled together, or lie in a hand from which either could be
chosen. Between two meetings, or from the last one on, they can take each other's paths unless the
viewer saw one of them on the way. That changes only shuffles and the cards of hidden moves.
"""

from typing import Final, NamedTuple

from mypy_extensions import mypyc_attr

from cardhall.engine.cards import Place, Zone
from cardhall.engine.chance.quick import QuickStream
from cardhall.engine.moves.notation import Move, Notation
from cardhall.engine.places import DECK
from cardhall.engine.sampling.script import Script

TICKS: Final = 1 << 20  # In a step. The time just before step N is N * TICKS.
ANYWHERE: Final = -1  # As a position within a place.

_NEVER: Final = 1 << 60
# A walk may break bans on its way, since some deals are apart by a rotation of three cards.
_CHANCE_TO_BREAK_A_BAN: Final = 0.02
_FIRST_DETOURS: Final = 4000
_DETOURS_FOR_AN_EXCHANGE: Final = 30
_TRIES_TO_BRING: Final = 200
_TRIES_FOR_A_GO_BETWEEN: Final = 20
_EXCHANGES_FOR_A_STEP: Final = 10


@mypyc_attr(serializable=True)
class Hop:
    """A card's arrival in a place. Its position, which is higher nearer the top, is unique."""

    def __init__(self, time: int, place: int, position: int, is_seen: bool) -> None:
        self.time = time
        self.place = place
        self.position = position
        self.is_seen = is_seen
        self.shuffle: str | None = None  # The label, if a shuffle put the card here.
        self.index = -1  # Among the cards of that shuffle, or else of a hidden move.
        self.move_step = 0  # That move's, which for an answer may be before the hop's own.


class Ban(NamedTuple):
    """A card cannot have lain here just before this step."""

    step: int
    place: Place
    position: int


@mypyc_attr(serializable=True)
class Paths:
    """Cards are numbered copy by copy, and places as they come."""

    def __init__(self, deck: list[int], viewer: int | None) -> None:
        self.codes = deck
        self._viewer = viewer
        self._places = [DECK]
        self._numbers = {DECK: 0}
        self._is_meeting_place = [False]
        self._paths = [[Hop(-1, 0, card, True)] for card in range(len(deck))]
        self._copies: dict[int, list[int]] = {}
        for card, code in enumerate(deck):
            self._copies.setdefault(code, []).append(card)
        self._time = 0
        self._exchanges = 0

    def copy(self) -> "Paths":
        """For exchanges, which replace a path and do not change it."""
        twin = Paths([], self._viewer)
        twin.codes, twin._copies, twin._paths = self.codes, self._copies, self._paths.copy()
        twin._places, twin._numbers = self._places, self._numbers
        twin._is_meeting_place, twin._time = self._is_meeting_place, self._time
        return twin

    # Following a game.

    def begin_step(self, step: int) -> None:
        """Forgets whatever happened from this step on."""
        if self._time > step * TICKS:
            self._paths = [path[: _count_until(step * TICKS, path)] for path in self._paths]
        self._time = step * TICKS

    def tick(self) -> None:
        self._time += TICKS >> 10

    def move(self, card: int, target: int, index: int) -> Hop:
        hop = Hop(self._time, target, self._time + len(self.codes) + index, False)
        self._paths[card].append(hop)
        return hop

    def shuffle(self, order: list[int], label: str) -> bool:
        """False unless these are the cards of one place, or all of them, which go to the deck."""
        wanted, place, cards = sorted(order), 0, list(range(len(self.codes)))
        for number, there in self._by_place(self._time).items():
            if sorted([self.codes[card] for card in there]) == wanted:
                place, cards = number, there
        if sorted([self.codes[card] for card in cards]) != wanted:
            return False
        waiting: dict[int, list[int]] = {}
        for card in cards:
            waiting.setdefault(self.codes[card], []).append(card)
        self.tick()
        for index, code in enumerate(order):
            hop = Hop(self._time, place, self._time + len(self.codes) + index, False)
            hop.shuffle, hop.index = label, index
            self._paths[waiting[code].pop()].append(hop)
        return True

    def pin(self, card: int) -> Hop:
        """Note that the viewer knows this card to be where it is now."""
        last = self._paths[card][-1]
        hop = Hop(self._time, last.place, last.position, True)
        self._paths[card].append(hop)
        return hop

    def number_of(self, place: Place) -> int:
        number = self._numbers.get(place)
        if number is None:
            number = self._numbers[place] = len(self._places)
            self._places.append(place)
            self._is_meeting_place.append(place.zone is Zone.HAND and place.seat != self._viewer)
        return number

    def note_choice_from(self, place: int) -> None:
        self._is_meeting_place[place] = True

    # Reading.

    def layout(self, step: int) -> dict[Place, list[int]]:
        """The cards in each place just before a step."""
        return {self._places[at]: cards for at, cards in self._by_place(step * TICKS).items()}

    def copies_in(self, place: int, code: int) -> list[int]:
        """The top one last. If none is there, since it came with no event, any copy."""
        copies = self._copies[code]
        if len(copies) == 1:
            return copies
        lying = [(self._paths[it][-1].position, it) for it in copies if self._lies_in(place, it)]
        return [card for _, card in sorted(lying)] or copies[:1]

    def cards_in(self, place: int) -> list[int]:
        return self._by_place(self._time).get(place, [])

    def top_block(self, place: int, codes: list[int]) -> list[int]:
        """A pile's top cards, if they have these codes in order and some are copies of one."""
        if self._is_meeting_place[place] or len(set(codes)) == len(codes):
            return []
        block = self.cards_in(place)[-len(codes) :]
        is_so = [self.codes[card] for card in block] == codes
        return block if is_so and codes != codes[::-1] else []

    def is_meeting_place(self, place: int) -> bool:
        return self._is_meeting_place[place]

    def anywhere_in(self, place: int) -> Hop:
        return Hop(self._time, place, ANYWHERE, False)

    def last_hop(self, card: int) -> Hop:
        return self._paths[card][-1]

    def latest_copy(self, code: int) -> int:
        """The copy of a card that has moved last, of those that the viewer did not see move."""
        copies = self._copies[code]
        unseen = [card for card in copies if not self._paths[card][-1].is_seen] or copies
        return max([(self._paths[card][-1].position, card) for card in unseen])[1]

    def position_of(self, card: int, step: int) -> int:
        """Just before the step. In a hand it is ANYWHERE."""
        path = self._paths[card]
        hop = path[_count_until(step * TICKS, path) - 1]
        return ANYWHERE if self._is_meeting_place[hop.place] else hop.position

    def moves_in(self, card: int, step: int) -> bool:
        return any(hop.time // TICKS == step for hop in self._paths[card])

    def loose_cards(self) -> list[int]:
        """Those that have been where they could meet others since the viewer last saw them."""
        return [card for card, path in enumerate(self._paths) if self._is_loose(path)]

    def broken(self, bans: dict[int, list[Ban]]) -> list[Ban]:
        return [
            ban
            for card, code in enumerate(self.codes)
            for ban in bans.get(code, [])
            if _count_broken([self._spot_of(ban)], self._paths[card])
        ]

    def write_to(self, script: Script, notation: Notation) -> None:
        """Make the script's shuffles and hidden moves send each card along its path."""
        shuffles = {key: order.copy() for key, order in script.shuffles.items()}
        moves: dict[int, list[int]] = {}
        for card, path in enumerate(self._paths):
            for hop in path:
                if hop.shuffle is not None:
                    shuffles[hop.time // TICKS, hop.shuffle][hop.index] = self.codes[card]
                elif hop.index >= 0:
                    if (step := hop.move_step) not in moves:
                        moves[step] = script.moves[step].codes.copy()
                    moves[step][hop.index] = self.codes[card]
        script.shuffles = shuffles
        for step, codes in moves.items():
            move = script.moves[step]
            if codes != move.codes:
                number = move.number if move.has_number else None
                cards = notation.faces(sorted(codes))
                script.moves[step] = Move(move.kind, cards, number, move.choice)

    # Exchanging.

    def walk(self, length: int, bans: dict[int, list[Ban]], random: QuickStream) -> bool:
        """Try so many random exchanges, not counting those made while a ban is broken.

        Each is as likely as the one that undoes it, so no deal is favoured. False if it gets lost.
        With a length of 0, it makes straight for any deal that breaks no ban.
        """
        spots = [[self._spot_of(ban) for ban in bans.get(code, [])] for code in self.codes]
        paths, loose = self._paths, self.loose_cards()
        broken = [_count_broken(spots[card], path) for card, path in enumerate(paths)]
        total, first = sum(broken), self._first_time()
        detours = _FIRST_DETOURS + _DETOURS_FOR_AN_EXCHANGE * length
        is_repair = length == 0
        while length or total:
            if total:
                detours -= 1
                if not detours:
                    return False
            else:
                length -= 1
            if is_repair and random.below(2):
                culprits = [card for card, count in enumerate(broken) if count]
                one, other = culprits[random.below(len(culprits))], random.below(len(paths))
                time = spots[one][random.below(len(spots[one]))].time
            elif loose and random.below(4):
                one, other = loose[random.below(len(loose))], loose[random.below(len(loose))]
                time = self._time
            else:
                one, other = random.below(len(paths)), random.below(len(paths))
                time = self._time_since(first, random)
            ones, others = paths[one], paths[other]
            if self._exchange(one, other, time):
                by_one = _count_broken(spots[one], paths[one])
                by_other = _count_broken(spots[other], paths[other])
                more = by_one + by_other - broken[one] - broken[other]
                if more > 0 and random.fraction() >= _CHANCE_TO_BREAK_A_BAN ** float(more):
                    paths[one], paths[other] = ones, others
                else:
                    broken[one], broken[other], total = by_one, by_other, total + more
        return True

    def exchange_alike(self, kinds: dict[int, str], count: int, random: QuickStream) -> bool:
        """Have up to so many loose cards each take the path of another of its kind, by code."""
        loose, exchanged = self.loose_cards(), False
        alike: dict[str, list[int]] = {}
        for card in loose:
            alike.setdefault(kinds[self.codes[card]], []).append(card)
        random.shuffle(loose)
        for card in loose[:count]:
            others = alike[kinds[self.codes[card]]]
            if self._exchange(card, others[random.below(len(others))], self._time):
                exchanged = True
        return exchanged

    def bring(self, code: int, spot: Hop, random: QuickStream) -> bool:
        """Exchange paths until a copy of this card makes that hop, which then counts as seen.

        With the position ANYWHERE, it is enough that the card is now in that place.
        """
        is_now = spot.position == ANYWHERE
        copies = [it for it in self._copies[code] if not (is_now and self._is_pinned_now(it))]
        paths, first, time = self._paths, self._first_time(), self._time if is_now else spot.time
        for attempt in range(_TRIES_TO_BRING if copies else 0):
            there = [card for card, path in enumerate(paths) if _passes(spot, path)]
            for card in copies:
                if card in there:
                    spot.is_seen = True
                    if is_now:
                        self.pin(card)
                    return True
            random.shuffle(there)
            random.shuffle(copies)
            if any(self._exchange(card, it, time) for card in copies for it in there):
                continue
            # It needs a go-between, and perhaps other cards must have come another way.
            for _ in range(min(1 + attempt, _TRIES_FOR_A_GO_BETWEEN)):
                one = copies[0] if random.below(2) else there[0] if there else 0
                self._exchange(one, random.below(len(paths)), self._time_since(first, random))
                one, other = random.below(len(paths)), random.below(len(paths))
                self._exchange(one, other, self._time_since(first, random))
        return False

    def take_effort(self) -> int:
        """The exchanges tried since the last call, as the steps that would take about as long."""
        effort, self._exchanges = divmod(self._exchanges, _EXCHANGES_FOR_A_STEP)
        return effort

    def _exchange(self, one: int, other: int, time: int) -> bool:
        """From the two cards' last meeting before this time to their next. False if none is."""
        self._exchanges += 1
        if self.codes[one] == self.codes[other]:
            return False
        p, q = self._paths[one], self._paths[other]
        p_start = p_end = _count_until(time, p)
        q_start = q_end = _count_until(time, q)
        while not self._are_in_one_hand(p[p_start - 1], q[q_start - 1]):
            ours, theirs = p[p_start - 1], q[q_start - 1]
            if _are_one_shuffle(ours, theirs):
                p_start, q_start = p_start - 1, q_start - 1
                break
            if (ours if ours.time > theirs.time else theirs).is_seen:
                return False
            if ours.time > theirs.time:
                p_start -= 1
            else:
                q_start -= 1
        while not self._are_in_one_hand(p[p_end - 1], q[q_end - 1]):
            p_next = p[p_end].time if p_end < len(p) else _NEVER
            q_next = q[q_end].time if q_end < len(q) else _NEVER
            if p_next == q_next and (p_next == _NEVER or _are_one_shuffle(p[p_end], q[q_end])):
                break
            if (p[p_end] if p_next < q_next else q[q_end]).is_seen:
                return False
            if p_next < q_next:
                p_end += 1
            else:
                q_end += 1
        if p_start == p_end and q_start == q_end:
            return False
        self._paths[one] = p[:p_start] + q[q_start:q_end] + p[p_end:]
        self._paths[other] = q[:q_start] + p[p_start:p_end] + q[q_end:]
        return True

    def _are_in_one_hand(self, one: Hop, other: Hop) -> bool:
        return one.place == other.place and self._is_meeting_place[one.place]

    def _lies_in(self, place: int, card: int) -> bool:
        return self._paths[card][-1].place == place

    def _is_pinned_now(self, card: int) -> bool:
        last = self._paths[card][-1]
        return last.is_seen and last.time == self._time

    def _is_loose(self, path: list[Hop]) -> bool:
        for hop in reversed(path):
            if hop.shuffle is not None:
                return True
            if self._is_meeting_place[hop.place] and self._places[hop.place].seat != self._viewer:
                return True
            if hop.is_seen:
                break
        return False

    def _first_time(self) -> int:
        return min([path[1].time for path in self._paths if len(path) > 1] + [self._time])

    def _time_since(self, first: int, random: QuickStream) -> int:
        """The end of a random step."""
        return (first // TICKS + 1 + random.below((self._time - first) // TICKS + 1)) * TICKS

    def _spot_of(self, ban: Ban) -> Hop:
        return Hop(ban.step * TICKS, self.number_of(ban.place), ban.position, False)

    def _by_place(self, time: int) -> dict[int, list[int]]:
        lying: dict[int, list[tuple[int, int]]] = {}
        for card, path in enumerate(self._paths):
            hop = path[_count_until(time, path) - 1]
            lying.setdefault(hop.place, []).append((hop.position, card))
        return {place: [card for _, card in sorted(cards)] for place, cards in lying.items()}


def _are_one_shuffle(one: Hop, other: Hop) -> bool:
    return one.time == other.time and one.shuffle is not None and other.shuffle is not None


def _passes(spot: Hop, path: list[Hop]) -> bool:
    return path[-1].place == spot.place if spot.position == ANYWHERE else spot in path


def _count_until(time: int, path: list[Hop]) -> int:
    count = len(path)
    while path[count - 1].time > time:
        count -= 1
    return count


def _count_broken(banned: list[Hop], path: list[Hop]) -> int:
    count = 0
    for spot in banned:
        hop = path[_count_until(spot.time, path) - 1]
        if hop.place == spot.place and (spot.position == ANYWHERE or spot.position == hop.position):
            count += 1
    return count
