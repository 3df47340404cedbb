"""What is fixed when a match is created: its header, checked and decoded."""

import re
import secrets
from base64 import b32encode
from dataclasses import asdict, dataclass
from functools import lru_cache
from hashlib import sha256
from typing import Final

from cardhall import v1
from cardhall.engine import Chance, Game, get_game
from cardhall.engine.options import Options
from cardhall.engine.protobuf import Codec, codec_for
from cardhall.engine.schema.oneofs import game_named_in
from cardhall.match.milliseconds import millis, timestamp
from cardhall.match.refusals import bad_request, engine_errors_as_refusals
from cardhall.match.rules import Rules, rules_for
from cardhall.match.time_control import TimeControl

FORMAT_VERSION: Final = 3  # Of every new match. A stored one keeps its own, and that one's rules.
MATCH_ID: Final = re.compile(r"[a-z2-7]{16}")

_LONGEST_KEPT_OPTIONS: Final = 1000  # Bytes. An uploaded log's may be padded to any length.


@dataclass(frozen=True, slots=True)
class Setup:
    header: v1.LogHeader
    match_id: str
    game: Game
    rules: Rules
    codec: Codec
    options: Options
    timing: TimeControl
    ends_when_one_remains: bool
    plays_out_at_once: bool
    ranks_forfeits_in_order: bool  # Otherwise they share the last place.
    has_checksums: bool
    splits_shared_attributes: bool  # Of the game's state, at every move.
    copied_moves: int  # How many a fork takes from its origin.
    created: int

    @classmethod
    def read(cls, header: v1.LogHeader) -> "Setup":
        if not MATCH_ID.fullmatch(header.match_id):
            raise bad_request("match_id", "must be 16 of the characters a to z and 2 to 7")
        with engine_errors_as_refusals():
            game = get_game(header.game_id, header.rules_version)
            game.check_seats(header.seat_count)
            codec, rules = codec_for(game), rules_for(game)
            options = _options_in(codec, header.options)
        return cls(
            header,
            header.match_id,
            game,
            rules,
            codec,
            options,
            TimeControl.read(header.timing),
            header.table_rules.end_when_one_remains,
            header.table_rules.play_out_at_once,
            ranks_forfeits_in_order=header.format_version >= 3,
            has_checksums=header.format_version >= 3 and rules.is_guarded,
            splits_shared_attributes=header.format_version < 3,
            copied_moves=header.origin.fork.move_number,
            created=millis(header.create_time),
        )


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
    table_rules: v1.TableRules | None = None,
) -> v1.LogHeader:
    """A header with a new id, and everything that was left unset resolved."""
    with engine_errors_as_refusals():
        game = get_game(game_id, rules_version)
        seat_count = game.min_seats if seat_count is None else seat_count
        game.check_seats(seat_count)
        codec = codec_for(game)
        resolved = codec.encode_options(_asked_options(game, options))
    return v1.LogHeader(
        format_version=FORMAT_VERSION,
        match_id=_new_id(),
        game_id=game.id,
        rules_version=game.rules_version,
        seat_count=seat_count,
        options=resolved,
        timing=TimeControl.read(timing).to_message(),
        private=private,
        origin=origin or v1.Origin(),
        create_time=timestamp(now),
        secret=secret or new_secret(),
        table_rules=_resolved_rules(table_rules),
    )


def header_like(other: v1.LogHeader, now: int, origin: v1.Origin) -> v1.LogHeader:
    """For a new match on the same terms as another, with new cards."""
    return new_header(
        other.game_id,
        other.seat_count,
        other.options,
        other.timing,
        now,
        private=other.private,
        origin=origin,
        table_rules=other.table_rules,
    )


def redealt(other: v1.LogHeader, seed: bytes) -> v1.LogHeader:
    """A copy with a new id, a new salt and this seed. It is far quicker than new_header()."""
    header = v1.LogHeader()
    header.CopyFrom(other)
    header.match_id = _new_id()
    header.secret.CopyFrom(new_secret(seed))
    return header


def _resolved_rules(asked: v1.TableRules | None) -> v1.TableRules:
    """The header spells out how the match ends, so a stored one never depends on a default."""
    rules = v1.TableRules()
    if asked is not None:
        rules.CopyFrom(asked)
        rules.DiscardUnknownFields()  # The digest would cover them, and an export would lose them.
    rules.end_when_one_remains = not rules.play_on
    rules.play_out_at_once = True
    return rules


def _asked_options(game: Game, options: v1.GameOptions) -> Options:
    """Those of an earlier rules version carry over by name, as for a rematch or an older client."""
    game_id, version = game_named_in(options)
    if game_id == game.id and version is not None and version < game.rules_version:
        earlier = codec_for(get_game(game_id, version)).decode_options(options)
        return game.resolve_options(asdict(earlier))
    return codec_for(game).decode_options(options)


def _options_in(codec: Codec, options: v1.GameOptions) -> Options:
    encoded = options.SerializeToString()
    if len(encoded) > _LONGEST_KEPT_OPTIONS:
        return codec.decode_options(options)
    return _kept_options(codec, encoded)


@lru_cache(maxsize=64)
def _kept_options(codec: Codec, encoded: bytes) -> Options:
    """Options are frozen, and checking them is a large part of opening a short match."""
    return codec.decode_options(v1.GameOptions.FromString(encoded))


def _new_id() -> str:
    return id_from(secrets.token_bytes(10))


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
