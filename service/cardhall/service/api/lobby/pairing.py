"""Who is at a waiting table, and who may never share one."""

from collections.abc import Sequence
from typing import NamedTuple

from cardhall import v1
from cardhall.match.position import Seat
from cardhall.match.record import Occupant, Record


class Table(NamedTuple):
    match_id: str
    place: tuple[int, int]  # As its Listing's, so an older table's is lower.
    players: Sequence[Occupant]


def players_at(seats: Sequence[v1.Seat | Seat], record: Record) -> list[Occupant]:
    seated = zip(seats, record.occupants, strict=True)
    return [occupant for seat, occupant in seated if seat.taken and not seat.bot]


def identity_of(player: Occupant) -> tuple[str, str] | None:
    """Two seats with the same one are kept apart.

    It takes an API key. Otherwise being kept apart would tell a stranger that they had guessed
    a waiting player's id.
    """
    return (player.key_id, player.player_id) if player.key_id and player.player_id else None
