"""The calls that take a log file. Reading and verifying one is slow, so workers do that."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from io import BytesIO
from typing import Final, TypeVar

from cardhall import v1
from cardhall.match.log import LogError, LoggedMatch
from cardhall.match.log.errors import LogTooLarge
from cardhall.match.log.matches import find_match, matches_and_errors
from cardhall.match.position import Position
from cardhall.match.record import Occupant, Record
from cardhall.match.refusals import Reason, Refusal, bad_request
from cardhall.match.replay.journal import encode
from cardhall.match.replay.loop import positions_in_journal
from cardhall.match.updates.at_move import position_at, viewer_of, wanted_move
from cardhall.match.updates.encoding import summary_of
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.keys import Scope
from cardhall.service.access.tokens import Grant, Role
from cardhall.service.api.checks import check_labels, check_text, occupant_for
from cardhall.service.api.context import ApiContext
from cardhall.service.api.matches.finding import present
from cardhall.service.api.resources.replays import log_id
from cardhall.service.limits import Limits
from cardhall.service.store import Append
from cardhall.service.store.appends import append_for, listing_of

T = TypeVar("T")

_MOST_MATCHES_LISTED: Final = 5000  # Their listing fits a client's usual limit of 4 MiB.


@dataclass(frozen=True)
class _Upload:
    file: bytes
    caller: Caller
    limits: Limits

    def matches(self) -> Iterator[LoggedMatch | LogError]:
        return matches_and_errors(BytesIO(self.file), self.limits.import_bytes)


@dataclass(frozen=True)
class _OpenedFile:
    checksum: bytes
    listing: bytes  # An OpenLogFileResponse that lacks its log ids.
    sound_matches: list[tuple[bytes, bytes]]  # Each one's serialized v1.Match and v1.Log.


class UploadHandlers:
    def __init__(self, context: ApiContext) -> None:
        self._context = context

    async def import_logs(
        self, caller: Caller, request: v1.ImportLogsRequest
    ) -> v1.ImportLogsResponse:
        policy.check_scope(caller, Scope.CREATE)
        context, response = self._context, v1.ImportLogsResponse()
        if not request.log_id:
            matches = await self._in_worker(_matches_to_import, caller, request.file)
        elif request.file:
            raise bad_request("log_id", "cannot be given with a file")
        else:
            log = context.replays.opened_log(request.log_id, caller).log
            matches = [await self._in_worker(_opened_to_import, caller, log.SerializeToString())]
        fresh = []
        for match in matches:
            assert match.listed is not None
            summary, known = match.listed.summary, await context.store.describe(match.match_id)
            if known is None:
                record = replace(match.listed.record, import_time=context.clock.now())
                match.listed = replace(match.listed, record=record)
                fresh.append(match)
                response.imported_match_ids.append(match.match_id)
            elif known.summary.digest == summary.digest:
                response.present_match_ids.append(match.match_id)
            else:
                raise _clash(match.match_id, "this server already has")
            if summary.private:
                code = context.tokens.token_for(Grant(Role.GUEST, match.match_id))
                response.invitation_codes[match.match_id] = code
        if fresh:
            await context.store.add_all(fresh)
            context.runtime.log.info("matches imported", count=len(fresh))
        return response

    async def open_log_file(
        self, caller: Caller, request: v1.OpenLogFileRequest
    ) -> v1.OpenLogFileResponse:
        policy.check_scope(caller, Scope.READ)
        opened = await self._in_worker(_open_file, caller, request.file)
        file_id = self._context.tokens.sign("log file", opened.checksum)[:16].hex()
        self._context.replays.keep_file(file_id, opened.sound_matches, caller)
        response = v1.OpenLogFileResponse.FromString(opened.listing)
        for number, listed in enumerate(it for it in response.matches if not it.error):
            listed.log_id = log_id(file_id, number)
        return response

    async def replay_log(
        self, caller: Caller, request: v1.ReplayLogRequest
    ) -> v1.ReplayLogResponse:
        policy.check_scope(caller, Scope.READ)
        vantage, replays = request.vantage, self._context.replays
        if not request.log_id:
            file, match_id = request.file, request.match_id
            return await self._in_worker(_replay_file, caller, file, match_id, vantage)
        if request.file or request.match_id:
            raise bad_request("log_id", "cannot be given with a file or a match_id")
        async with replays.slots.hold(caller.identity):
            opened = replays.opened_log(request.log_id, caller)
            viewer = viewer_of(vantage, opened.checkpoints.opening, default=None)
            move_number = wanted_move(vantage, opened.match.move_number)
            found = await opened.checkpoints.at_move(move_number, len(opened.log.entries))
            update = found.update(viewer, opened.record, vantage.include_descriptions)
            return v1.ReplayLogResponse(update=update, match=opened.match)

    async def _in_worker(
        self, work: Callable[..., T], caller: Caller, file: bytes, *arguments: object
    ) -> T:
        context = self._context
        context.uploads.spend(caller.identity, context.clock.now())
        upload = _Upload(file, caller, context.limits)
        try:
            return await context.runtime.workers.run(
                work, upload, *arguments, caller=caller.identity, kind="upload"
            )
        except LogTooLarge:
            raise context.limits.exceeded(
                "import_bytes", "the unpacked file is too large"
            ) from None
        except LogError as error:
            raise Refusal(Reason.BAD_LOG, str(error)) from None


def _matches_to_import(upload: _Upload) -> list[Append]:
    matches: dict[str, Append] = {}
    for log in upload.matches():
        if isinstance(log, LogError):
            raise log
        match = _first_append(upload, log.notes, *_journal_and_end(log))
        if matches.setdefault(match.match_id, match).body != match.body:
            raise _clash(match.match_id, "the file also holds")
    return list(matches.values())


def _opened_to_import(upload: _Upload) -> Append:
    """Here the upload is the serialized v1.Log of a match that was verified when it was opened."""
    log = v1.Log.FromString(upload.file)
    (final,) = deque(positions_in_journal(upload.file), maxlen=1)
    journal = v1.Log(header=log.header, entries=log.entries).SerializeToString()
    return _first_append(upload, log.notes, journal, final)


def _first_append(upload: _Upload, notes: v1.LogNotes, journal: bytes, final: Position) -> Append:
    return append_for(final, None, journal, None, listing_of(final, _record(upload, notes, final)))


def _open_file(upload: _Upload) -> _OpenedFile:
    listing, sound_matches = v1.OpenLogFileResponse(), []
    for log in upload.matches():
        if len(listing.matches) == _MOST_MATCHES_LISTED:
            listing.truncated = True
            break
        try:
            if isinstance(log, LogError):
                raise log
            journal, final = _journal_and_end(log)
        except LogError as error:
            listing.matches.append(_listed_error(error))
            continue
        match = present(summary_of(final), Record.of_names(log.notes, len(final.seats)))
        match.imported, longest = True, upload.limits.name_length
        for seat in match.seats:
            seat.name, seat.bot = seat.name[:longest], seat.bot[:longest]
        listing.matches.add(match_id=match.match_id, match=match)
        notes = v1.Log(notes=log.notes).SerializeToString()
        sound_matches.append((match.SerializeToString(), journal + notes))
    return _OpenedFile(sha256(upload.file).digest(), listing.SerializeToString(), sound_matches)


def _listed_error(error: LogError) -> v1.FileMatch:
    message = Refusal(Reason.BAD_LOG, str(error)).message  # Cut to length, and valid UTF-8.
    return v1.FileMatch(match_id=error.match_id, error=message, entry=error.entry)


def _journal_and_end(log: LoggedMatch) -> tuple[bytes, Position]:
    journal = bytearray()
    for position in log.positions():
        journal += encode([position])[0]
    return bytes(journal), position


def _replay_file(upload: _Upload, match_id: str, vantage: v1.Vantage) -> v1.ReplayLogResponse:
    log = find_match(upload.matches(), match_id)
    if log is None:
        raise Refusal(Reason.UNKNOWN_MATCH, f"the file has no match {match_id[:80]!r}")
    viewer = viewer_of(vantage, next(log.positions()), default=None)
    final = log.final()
    record = _record(upload, log.notes, final)
    found = position_at(log.positions(), wanted_move(vantage, final.move_number))
    match = present(summary_of(final), record)
    update = found.update(viewer, record, vantage.include_descriptions)
    return v1.ReplayLogResponse(update=update, match=match)


def _record(upload: _Upload, notes: v1.LogNotes, final: Position) -> Record:
    limits, caller = upload.limits, upload.caller
    for seat in final.seats:
        check_text(limits, "bot", seat.bot)
    occupants = [occupant_for(limits, each, caller, by_owner=True) for each in notes.occupants]
    occupants += [Occupant()] * (len(final.seats) - len(occupants))
    labels = check_labels(limits, notes.labels)
    return Record(tuple(occupants), caller.key_id, caller.identity, labels, imported=True)


def _clash(match_id: str, holder: str) -> Refusal:
    message = f"{holder} a different match with the id {match_id}; nothing was imported"
    return Refusal(Reason.MATCH_EXISTS, message, match_id=match_id)
