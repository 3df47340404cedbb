"""What verifying a match finds, in a form that is cheap to pass between processes."""

from dataclasses import dataclass

from cardhall import v1
from cardhall.match.log.errors import LogError
from cardhall.match.log.matches import LoggedMatch


@dataclass(frozen=True, slots=True)
class SoundMatch:
    match_id: str
    moves: int
    digest: str


def examine(match: LoggedMatch) -> SoundMatch | LogError:
    """An error is returned, not raised, so that the matches after it are still examined."""
    try:
        final = match.final()
    except LogError as error:
        return error
    return SoundMatch(match.header.match_id, final.move_number, final.digest.hex())


def difference_from(record: v1.Log, log: v1.Log) -> LogError | None:
    """Where a log that replays first differs from a server's record of the match."""
    match_id = log.header.match_id
    lines = zip([log.header, *log.entries], [record.header, *record.entries], strict=False)
    for number, (ours, theirs) in enumerate(lines):
        if ours != theirs:
            where = f"entry {number}" if number else "header"
            message = f"match {match_id}, {where}: it replays, but differs from the server's record"
            return LogError(message, match_id, number)
    return None
