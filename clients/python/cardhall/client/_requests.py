"""From Python arguments to requests."""

import secrets
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, TypeAlias, TypeVar

import grpc
from google.protobuf.message import Message
from google.protobuf.struct_pb2 import Struct

from cardhall import v1
from cardhall.client._errors import CardhallError

# A match id, a token or an invitation code; or what creating or joining returned.
Target: TypeAlias = str | v1.SeatAccess | v1.NewMatch
# One of an update's legal moves, its index, or any move.
# A pair is a move that has a range, and its number.
Choice: TypeAlias = v1.LegalMove | int | v1.GameMove | tuple[v1.LegalMove | int, int]
# How many open seats; or for each seat a player, a built-in bot's name, or None to leave it open.
Seats: TypeAlias = int | Sequence[v1.Player | str | None]
Options: TypeAlias = v1.GameOptions | Mapping[str, bool | int | str] | None

Request = TypeVar("Request", bound=Message)


def locate(target: Target) -> tuple[str, str | None]:
    """The match id to send, and the token. A token names its own match."""
    if isinstance(target, v1.SeatAccess):
        return target.match_id, target.token
    if isinstance(target, v1.NewMatch):
        return target.match_id, target.owner_token
    is_token = target.startswith(("seat.", "owner.")) or (len(target) == 33 and "-" in target)
    return ("", target) if is_token else (target, None)


def locate_log(target: Target, has_key: bool) -> tuple[str, str | None]:
    """The key that made a match may see cards that stay hidden from its owner token."""
    return locate(target.match_id if has_key and isinstance(target, v1.NewMatch) else target)


def locate_tournament(target: str) -> tuple[str, str | None]:
    """The same for a tournament's id, its owner's token or an entrant's."""
    return ("", target) if "." in target else (target, None)


def is_over(tournament: v1.Tournament) -> bool:
    return tournament.HasField("end_time")


def with_request_id(request: Request) -> Request:
    """The same request, made safe to send twice."""
    if getattr(request, "request_id", None) != "":
        return request
    kind: Any = type(request)
    copy: Request = kind(request_id=secrets.token_hex(16))
    copy.MergeFrom(request)
    return copy


def create_match(
    game_id: str, seats: Seats, options: Options, seed: str | int | None, **fields: Any
) -> v1.CreateMatchRequest:
    seats, seed = _native(seats), _native(seed)
    return v1.CreateMatchRequest(
        game_id=game_id,
        seat_count=seats if isinstance(seats, int) else len(seats),
        seating=[] if isinstance(seats, int) else map(_seating, seats),
        options=_options(game_id, options),
        seed=str(seed) if isinstance(seed, int) else seed,
        **fields,
    )


def quick_match(
    game_id: str,
    options: Options,
    wait: float | None,
    rating: float | v1.Rating | None,
    **fields: Any,
) -> v1.QuickMatchRequest:
    if rating is not None and not isinstance(rating, v1.Rating):
        rating = v1.Rating(value=float(rating))
    request = v1.QuickMatchRequest(
        game_id=game_id, options=_options(game_id, options), rating=rating, **fields
    )
    if wait is not None:
        request.wait.FromTimedelta(timedelta(seconds=float(wait)))
    return request


def move(update: v1.Update, choice: Choice) -> v1.SubmitMoveRequest:
    request = v1.SubmitMoveRequest(match_id=update.match_id, move_number=update.move_number)
    if isinstance(choice, tuple) and len(choice) == 2:
        choice, request.number = choice
    if isinstance(choice, v1.GameMove):
        request.move.CopyFrom(choice)
    elif isinstance(choice, v1.LegalMove):
        request.index = choice.index
    elif hasattr(choice, "__index__"):
        request.index = choice
    else:
        kinds = "a LegalMove, its index, either with a number, or a GameMove"
        raise TypeError(f"a move is {kinds}, not {choice!r}")
    return request


def watch(
    match_id: str, after: int | None, each_move: bool, described: bool
) -> v1.WatchMatchRequest:
    options = v1.WatchOptions(
        each_move=bool(each_move), include_descriptions=bool(described), from_now=True
    )
    if after is not None:
        options.after_sequence = after
    return v1.WatchMatchRequest(match_id=match_id, options=options)


def _native(value: Any) -> Any:
    """A NumPy scalar or array as Python's own value. The client does not import NumPy."""
    return value.tolist() if hasattr(value, "tolist") else value


def _seating(occupant: v1.Player | str | None) -> v1.Seating:
    return v1.Seating(bot=occupant) if isinstance(occupant, str) else v1.Seating(player=occupant)


def _options(game_id: str, options: Options) -> v1.GameOptions | None:
    if isinstance(options, v1.GameOptions):
        return options
    message = v1.GameOptions()
    own = getattr(message, game_id.replace("-", "_"), None)
    if not options:
        return None
    if not isinstance(own, Message) or not own.DESCRIPTOR.full_name.startswith("cardhall."):
        return _options_by_name(options)
    fields = own.DESCRIPTOR.fields_by_name
    for name, given in options.items():
        value = _native(given)
        if name not in fields:
            raise _bad_option(name, f"{game_id} has no option {name!r}; it has {', '.join(fields)}")
        is_flag = isinstance(getattr(own, name), bool)
        if isinstance(value, bool) != is_flag or not isinstance(value, int) or abs(value) >= 2**31:
            kind = "true or false" if is_flag else "a whole number within its range"
            raise _bad_option(name, f"{name} must be {kind}, not {value!r}")
        setattr(own, name, value)
    return message


def _options_by_name(options: Mapping[str, object]) -> v1.GameOptions:
    """For a game whose messages this client does not have. The server checks them."""
    by_name, message = Struct(), v1.GameOptions()
    for name, given in options.items():
        value = _native(given)
        if not isinstance(value, str) and not (isinstance(value, int) and abs(value) < 2**31):
            raise _bad_option(name, f"{name} must be a flag, a whole number or text, not {value!r}")
        by_name[name] = value
    message.plug_in.Pack(by_name, deterministic=True)
    return message


def _bad_option(name: str, message: str) -> CardhallError:
    return CardhallError(grpc.StatusCode.INVALID_ARGUMENT, "BAD_OPTION", message, {"option": name})
