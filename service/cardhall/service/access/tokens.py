"""Tokens and invitation codes. Each is signed, so none has to be stored."""

import hmac
import re
from base64 import b32encode
from dataclasses import dataclass
from enum import Enum

from cardhall import v1

_SEAT = re.compile(r"seat\.([a-z2-7]{16})\.([0-9]{1,2})\.([0-9]{1,18})\.[a-z2-7]{32}")
_OWNER = re.compile(r"owner\.([a-z2-7]{16})\.[a-z2-7]{32}")
_ENTRANT = re.compile(r"entrant\.([a-z2-7]{16})\.([0-9]{1,9})\.([0-9]{1,18})\.[a-z2-7]{32}")
_ORGANIZER = re.compile(r"tournament\.([a-z2-7]{16})\.[a-z2-7]{32}")
_INVITATION = re.compile(r"([a-z2-7]{16})-[a-z2-7]{16}")


class Role(Enum):
    SEAT = "seat token"
    OWNER = "owner token"
    GUEST = "invitation code"
    ENTRANT = "entrant token"
    ORGANIZER = "tournament token"


@dataclass(frozen=True, slots=True)
class Grant:
    """What a token proves."""

    role: Role
    match_id: str = ""
    seat: int = 0  # Or an entrant's number.
    serial: int = 0  # Tells this grant from every other of the same seat or entrant.
    tournament_id: str = ""


class Tokens:
    def __init__(self, signing_key: bytes) -> None:
        self._key = signing_key

    def sign(self, purpose: str, content: bytes) -> bytes:
        return hmac.digest(self._key, purpose.encode() + b"\0" + content, "sha256")

    def seat_access(self, match_id: str, seat: int, serial: int) -> v1.SeatAccess:
        token = self.token_for(Grant(Role.SEAT, match_id, seat, serial))
        return v1.SeatAccess(match_id=match_id, seat=seat, token=token)

    def token_for(self, grant: Grant) -> str:
        if grant.role is Role.GUEST:
            return self._signed(f"{grant.match_id}-", 10)  # Short enough to paste into a chat.
        if grant.role is Role.OWNER:
            return self._signed(f"owner.{grant.match_id}.", 20)
        if grant.role is Role.ORGANIZER:
            return self._signed(f"tournament.{grant.tournament_id}.", 20)
        if grant.role is Role.ENTRANT:
            claim = f"entrant.{grant.tournament_id}.{grant.seat}.{grant.serial}."
            return self._signed(claim, 20)
        return self._signed(f"seat.{grant.match_id}.{grant.seat}.{grant.serial}.", 20)

    def read(self, token: str) -> Grant | None:
        """What the token grants, if this store signed it."""
        if parts := _SEAT.fullmatch(token):
            grant = Grant(Role.SEAT, parts[1], int(parts[2]), int(parts[3]))
        elif parts := _OWNER.fullmatch(token):
            grant = Grant(Role.OWNER, parts[1])
        elif parts := _ENTRANT.fullmatch(token):
            grant = Grant(Role.ENTRANT, "", int(parts[2]), int(parts[3]), parts[1])
        elif parts := _ORGANIZER.fullmatch(token):
            grant = Grant(Role.ORGANIZER, tournament_id=parts[1])
        elif parts := _INVITATION.fullmatch(token):
            grant = Grant(Role.GUEST, parts[1])
        else:
            return None
        return grant if hmac.compare_digest(token, self.token_for(grant)) else None

    def _signed(self, claim: str, length: int) -> str:
        return claim + b32encode(self.sign("token", claim.encode())[:length]).decode().lower()
