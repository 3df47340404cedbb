"""Who may see the cards that nobody showed, once a match is over. Until then nobody may."""

from cardhall import v1
from cardhall.engine import UnknownGame, get_game
from cardhall.match.record import Record
from cardhall.match.refusals import Reason, Refusal
from cardhall.service.access.callers import Caller


def cards_are_open(game_id: str, rules_version: int, rules: v1.TableRules) -> bool:
    """To all who may see the match. A game that is no longer installed cannot say that they are."""
    try:
        return rules.open_cards or get_game(game_id, rules_version).opens_cards
    except UnknownGame:
        return False


def sees_all_cards(caller: Caller, match: v1.Match | v1.LogHeader, record: Record) -> bool:
    """A match's owner token is not enough, since whoever set up a table usually plays at it."""
    return (
        caller.is_admin
        or (bool(caller.key_id) and caller.key_id == record.owner)
        or caller.organizes(record.tournament_id)
        or cards_are_open(match.game_id, match.rules_version, match.table_rules)
    )


def check_sees_all_cards(caller: Caller, header: v1.LogHeader, record: Record, what: str) -> None:
    if not sees_all_cards(caller, header, record):
        message = (
            f"the cards that nobody showed in this match stay hidden, so {what} needs the API key "
            "that owns it or an admin's; a table with open cards shows them to everybody"
        )
        raise Refusal(Reason.CARDS_HIDDEN, message)
