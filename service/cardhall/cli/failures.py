"""Failures that are the user's to fix, and how they are told."""

import sys


class Failure(Exception):
    """Exit 1."""


class WrongUse(Failure):
    """Exit 2."""


def complain(message: str) -> None:
    # A message can quote a file or a server, and neither may drive the terminal.
    plain = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in message)
    print(f"cardhall: {plain}", file=sys.stderr)


def explain(error: Exception) -> Failure:
    """Raises the error again if it is a fault in Cardhall itself."""
    from cardhall.bots import UnknownBot
    from cardhall.client import CardhallError
    from cardhall.engine import EngineError
    from cardhall.match.game_faults import GameFailed
    from cardhall.match.log import LogError
    from cardhall.match.refusals import Refusal
    from cardhall.processes import CannotStart
    from cardhall.service.errors import StartupError
    from cardhall.service.store import StoreError
    from cardhall.tournaments.errors import BadPlan, TournamentError

    match error:
        case Failure():
            return error
        case EngineError() | UnknownBot() | BadPlan() | CannotStart():
            return WrongUse(str(error))
        case StoreError():
            return Failure(f"the database failed: {error.cause}")
        case Refusal():
            return WrongUse(error.message)
        case CardhallError(reason="NO_CREDENTIALS"):
            return Failure(f"{error}; pass one with --key")
        case CardhallError(reason="BAD_REQUEST" | "BAD_OPTION" | "UNKNOWN_GAME"):
            return WrongUse(str(error))
        case CardhallError() | StartupError() | LogError() | TournamentError() | GameFailed():
            return Failure(str(error))
        case OSError():
            where = f"{error.filename}: " if error.filename else ""
            return Failure(f"{where}{error.strerror or error}")
        case UnicodeEncodeError():
            return WrongUse(f"{error.object!r} is not valid text")
    raise error
