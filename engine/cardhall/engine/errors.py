"""What the engine refuses. A refusal never changes a state."""


class EngineError(ValueError):
    """Its message says why, in words fit to show a player."""


class UnknownGame(EngineError):
    """There is no such game, or no such version of its rules."""


class BadGame(EngineError):
    """A game's definition is wrong, or two games have one id."""


class MissingPart(EngineError):
    """The game lacks an optional part, such as a heuristic, that something asked of it needs."""


class NoDealFound(EngineError):
    """No way was found soon enough to deal the hidden cards that agrees with what a seat saw.

    try:
        state = turn.sample_state()
    except NoDealFound:
        return greedy(turn)
    """


class BadOption(EngineError):
    """An option, or the number of seats, is unknown or out of range."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(message)
        self.option = option

    def __reduce__(self) -> tuple[type["BadOption"], tuple[str, str]]:
        return BadOption, (self.option, str(self))


class MalformedMove(EngineError):
    """It could not be a move in any position of this game."""


class IllegalMove(EngineError):
    """It is a move of this game, but the rules forbid it here."""
