"""What is fixed when a match is created: its header, checked and decoded."""

import re
import secrets
from base64 import b32encode
from dataclasses import dataclass
from hashlib import sha256
from typing import Final

from cardhall import v1
from cardhall.engine import Chance, Game, get_game
from cardhall.engine.options import Options
from cardhall.engine.protobuf import Codec, codec_for
from cardhall.service.clock import millis, timestamp
from cardhall.service.errors import bad_request, engine_errors_as_refusals
from cardhall.service.match.timing import Timing

FORMAT_VERSION: Final = 1
MATCH_ID: Final = re.compile(r"[a-z2-7]{16}")


@dataclass(frozen=True, slots=True)
class Setup:
    header: v1.LogHeader
    match_id: str
    game: Game
    codec: Codec
    options: Options
    timing: Timing
    copied_moves: int  # How many a fork takes from its origin.
    created: int

    @classmethod
    def read(cls, header: v1.LogHeader) -> "Setup":
        if not MATCH_ID.fullmatch(header.match_id):
            raise bad_request("match_id", "must be 16 of the characters a to z and 2 to 7")
        with engine_errors_as_refusals():
            game = get_game(header.game_id, header.rules_version)
            game.check_seats(header.seat_count)
            options = codec_for(game).decode_options(header.options)
        timing, copied = Timing.read(header.timing), header.origin.fork.move_number
        created = millis(header.create_time)
        return cls(header, header.match_id, game, codec_for(game), options, timing, copied, created)


def new_header(
    game_id: str,
    seat_count: int | None,
    options: v1.GameOptions,
    timing: v1.Timing,
    now: int,
    *,
    private: bool = False,
    origin: v1.Origin | None = None,
    secret: v1.Secret | None = None,
    rules_version: int | None = None,
) -> v1.LogHeader:
    """A header with a new id, and everything that was left unset resolved."""
    with engine_errors_as_refusals():
        game = get_game(game_id, rules_version)
        seat_count = game.min_seats if seat_count is None else seat_count
        game.check_seats(seat_count)
        codec = codec_for(game)
        resolved = codec.encode_options(codec.decode_options(options))
    return v1.LogHeader(
        format_version=FORMAT_VERSION,
        match_id=id_from(secrets.token_bytes(10)),
        game_id=game.id,
        rules_version=game.rules_version,
        seat_count=seat_count,
        options=resolved,
        timing=Timing.read(timing).to_message(),
        private=private,
        origin=origin or v1.Origin(),
        create_time=timestamp(now),
        secret=secret or new_secret(),
    )


def id_from(unguessable: bytes) -> str:
    """80 bits, in characters that are safe in a URL, a shell and a file name."""
    return b32encode(unguessable[:10]).decode().lower()


def new_secret(seed: bytes | None = None) -> v1.Secret:
    return v1.Secret(seed=seed.hex() if seed else secrets.token_hex(32), salt=secrets.token_hex(32))


def chance_from(secret: v1.Secret) -> Chance:
    for field in ("seed", "salt"):
        if not re.fullmatch(r"[0-9a-f]{64}", getattr(secret, field)):
            raise bad_request(f"secret.{field}", "must be 64 lower-case hex digits")
    return Chance(bytes.fromhex(secret.seed))


def commitment_to(secret: v1.Secret) -> str:
    return sha256(bytes.fromhex(secret.salt + secret.seed)).hexdigest()
