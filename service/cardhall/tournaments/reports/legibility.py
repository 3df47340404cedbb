"""Keeping different entrants, and different scores, from reading the same."""

from cardhall import v1
from cardhall.match.names import told_apart, visible_name


def with_distinct_names(tournament: v1.Tournament) -> v1.Tournament:
    """A copy in which blank names, and names that look alike, carry their entrants' numbers."""
    copy = v1.Tournament()
    copy.CopyFrom(tournament)
    labels = [f"entrant {standing.entrant + 1}" for standing in copy.standings]
    names = [visible_name(it.name) or labels[at] for at, it in enumerate(copy.standings)]
    for standing, name in zip(copy.standings, told_apart(names, labels), strict=True):
        standing.name = name
    return copy


def whole_percent(share: float) -> int:
    """It is 0 or 100 only when the share is exactly that."""
    return round(100 * share) if share in (0, 1) else min(99, max(1, round(100 * share)))
