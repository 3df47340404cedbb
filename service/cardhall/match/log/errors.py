"""Why a log is refused."""


class LogError(ValueError):
    """A log cannot be read, or does not verify. The message says where and why.

    >>> import io
    >>> from cardhall.match.log import read_logs
    >>> try:
    ...     list(read_logs(io.BytesIO(b"match_id,seat")))
    ... except LogError as error:
    ...     print(error)
    line 1 is not a JSON object: it begins 'match_id,seat'
    """

    def __init__(self, message: str, match_id: str = "", entry: int | None = None) -> None:
        super().__init__(message)
        self.match_id = match_id
        self.entry = entry  # The first that is wrong; 0 is the header.


class LogTooLarge(LogError):
    """The file unpacks to more bytes than its reader would take."""
