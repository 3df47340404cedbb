"""What each announcement and private event was found to reveal, for the game's author to judge."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from cardhall.engine import Announcement, Event, Game, PrivateEvent


@dataclass
class _Found:
    # By field: the hidden things whose change was seen to change it.
    in_event: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    in_view: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))


class Revelations:
    def __init__(self, game: Game) -> None:
        told = [it for it in game.event_types if issubclass(it, Announcement | PrivateEvent)]
        self._found: dict[type[Event], _Found] = {kind: _Found() for kind in told}

    def add(
        self, kind: type[Event], cause: str, in_event: Iterable[str], in_view: Iterable[str]
    ) -> None:
        """A change to `cause` changed these fields of an event, and of the view with it."""
        found = self._found.setdefault(kind, _Found())
        for name in in_event:
            found.in_event[name].add(cause)
        for name in in_view:
            found.in_view[name].add(cause)

    def lines(self) -> list[str]:
        lines = []
        for kind, found in self._found.items():
            audience = "the seats that it names" if issubclass(kind, PrivateEvent) else "everybody"
            if not found.in_event:
                lines.append(f"{kind.__name__} was not found to reveal anything.")
                continue
            lines.append(f"{kind.__name__} reveals to {audience}:")
            for owner, causes in ("its", found.in_event), ("the view's", found.in_view):
                lines += [f"  in {owner} {it}: {_listed(causes[it])}" for it in sorted(causes)]
        return lines


def _listed(causes: set[str]) -> str:
    """Where it is known which parts of the cards matter, only those are named."""
    parts = sorted(it.removeprefix("card.") for it in causes if it.startswith("card."))
    others = sorted(it for it in causes if not it.startswith("card."))
    if parts:
        others = [it for it in others if it != "hidden cards"]
        others.insert(0, f"the {' and '.join(parts)} of hidden cards")
    return ", ".join(others)
