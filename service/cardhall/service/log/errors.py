"""Why a log is refused."""


class LogError(ValueError):
    """A log cannot be read, or does not verify. The message says where and why."""

    def __init__(self, message: str, match_id: str = "", entry: int | None = None) -> None:
        super().__init__(message)
        self.match_id = match_id
        self.entry = entry  # The first that is wrong; 0 is the header.


class LogTooLarge(LogError):
    """The file unpacks to more bytes than its reader would take."""
