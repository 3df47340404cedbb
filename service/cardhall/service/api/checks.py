"""Checks on the parts that several requests share."""

from collections.abc import Mapping

from cardhall import v1
from cardhall.bots import UnknownBot, get_bot, thinks
from cardhall.engine import Game, MissingPart
from cardhall.engine.registry import is_only_in_this_process
from cardhall.match.position import Position
from cardhall.match.record import Occupant
from cardhall.match.refusals import bad_request
from cardhall.service.access.callers import Caller
from cardhall.service.limits import Limits


def check_text(limits: Limits, field: str, text: str) -> str:
    if len(text) > limits.name_length:
        raise limits.exceeded("name_length", f"{field} has {len(text)} characters")
    return text


def check_labels(limits: Limits, labels: Mapping[str, str]) -> dict[str, str]:
    if len(labels) > limits.labels:
        raise limits.exceeded("labels", f"there are {len(labels)} labels")
    return {
        check_text(limits, "a label's key", key): check_text(limits, "a label's value", value)
        for key, value in sorted(labels.items())
    }


def check_bot(limits: Limits, name: str, game: Game | None = None) -> str:
    try:
        get_bot(check_text(limits, "bot", name), game)
    except (UnknownBot, MissingPart) as error:
        raise bad_request("bot", f"is wrong: {error}") from None
    if game is not None and thinks(name):
        check_workers_have(game.id, "bot", name)
    return name


def check_workers_have(game_id: str, field: str, work: str) -> None:
    if is_only_in_this_process(game_id):
        raise bad_request(
            field,
            f"is wrong: {work} runs in a worker process, which lacks {game_id} because it came "
            "from register_game(); install the game, or use load_games()",
        )


def check_seat_changes(limits: Limits, position: Position, seat: int) -> None:
    """Each is an entry in the log, which could otherwise be made to grow without a move."""
    if position.seats[seat].generation + position.seats[seat].setting_changes > limits.seat_changes:
        raise limits.exceeded("seat_changes", f"seat {seat} has been changed too often")


def occupant_for(
    limits: Limits, player: v1.Player | v1.LogNotes.Occupant, caller: Caller, by_owner: bool
) -> Occupant:
    name = check_text(limits, "name", player.name)
    player_id = check_text(limits, "player_id", player.player_id)
    return Occupant(name, player_id, caller.key_id, by_owner)
