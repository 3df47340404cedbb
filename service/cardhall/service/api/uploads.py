"""The calls that take a log file. Reading and verifying one is slow, so workers do that."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import TypeVar

from cardhall import v1
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.keys import Scope
from cardhall.service.access.tokens import Grant, Role
from cardhall.service.api.backend import Backend
from cardhall.service.api.checks import check_labels, check_text, occupant_for
from cardhall.service.api.finding import present
from cardhall.service.errors import Reason, Refusal
from cardhall.service.hall.draft import append_for, listing_of
from cardhall.service.limits import Limits
from cardhall.service.log import LogError, positions_of, read_logs
from cardhall.service.log.errors import LogTooLarge
from cardhall.service.match.journal import encode
from cardhall.service.match.position import Position
from cardhall.service.match.record import Occupant, Record
from cardhall.service.match.updates import summary_of
from cardhall.service.match.vantage import Moment, viewer_of
from cardhall.service.store import Append

T = TypeVar("T")


@dataclass(frozen=True)
class _Upload:
    file: bytes
    caller: Caller
    limits: Limits

    def logs(self) -> Iterator[v1.Log]:
        return read_logs(BytesIO(self.file), self.limits.import_bytes)


class Uploads:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def import_logs(
        self, caller: Caller, request: v1.ImportLogsRequest
    ) -> v1.ImportLogsResponse:
        policy.check_scope(caller, Scope.CREATE)
        backend, response = self._backend, v1.ImportLogsResponse()
        fresh = []
        for match in await self._examine(_verified, caller, request.file):
            assert match.listed is not None
            summary, known = match.listed.summary, await backend.store.describe(match.match_id)
            if known is None:
                fresh.append(match)
                response.imported_match_ids.append(match.match_id)
            elif known.summary.digest == summary.digest:
                response.present_match_ids.append(match.match_id)
            else:
                raise _clash(match.match_id, "this server already has")
            if summary.private:
                code = backend.tokens.token_for(Grant(Role.GUEST, match.match_id))
                response.invitation_codes[match.match_id] = code
        if fresh:
            await backend.store.add_all(fresh)
            backend.house.log.info("matches imported", count=len(fresh))
        return response

    async def replay_log(
        self, caller: Caller, request: v1.ReplayLogRequest
    ) -> v1.ReplayLogResponse:
        policy.check_scope(caller, Scope.READ)
        return await self._examine(
            _replayed, caller, request.file, request.match_id, request.vantage
        )

    async def _examine(
        self, work: Callable[..., T], caller: Caller, file: bytes, *arguments: object
    ) -> T:
        backend = self._backend
        backend.uploads.spend(caller.identity, backend.clock.now())
        upload = _Upload(file, caller, backend.limits)
        try:
            return await backend.house.workers.run(work, upload, *arguments)
        except LogTooLarge:
            raise backend.limits.exceeded(
                "import_bytes", "the unpacked file is too large"
            ) from None
        except LogError as error:
            raise Refusal(Reason.BAD_LOG, str(error)) from None


def _verified(upload: _Upload) -> list[Append]:
    matches: dict[str, Append] = {}
    for log in upload.logs():
        journal = bytearray()
        for position in positions_of(log):
            journal += encode([position])[0]
        listed = listing_of(position, _record(upload, log, position))
        match = append_for(position, None, bytes(journal), None, listed)
        if matches.setdefault(match.match_id, match).body != match.body:
            raise _clash(match.match_id, "the file also holds")
    return list(matches.values())


def _replayed(upload: _Upload, match_id: str, vantage: v1.Vantage) -> v1.ReplayLogResponse:
    log = next((each for each in upload.logs() if match_id in ("", each.header.match_id)), None)
    if log is None:
        raise Refusal(Reason.UNKNOWN_MATCH, f"the file has no match {match_id[:80]!r}")
    positions = positions_of(log)
    position = next(positions)
    viewer = viewer_of(vantage, position, default=None)
    moment = Moment(position, vantage.move_number if vantage.HasField("move_number") else None)
    for position in positions:
        moment.wants(position)
    record = _record(upload, log, position)
    match = present(summary_of(position), record)
    return v1.ReplayLogResponse(update=moment.update(viewer, record), match=match)


def _record(upload: _Upload, log: v1.Log, final: Position) -> Record:
    limits, caller = upload.limits, upload.caller
    for seat in final.seats:
        check_text(limits, "bot", seat.bot)
    occupants = [occupant_for(limits, each, caller, by_owner=True) for each in log.notes.occupants]
    occupants += [Occupant()] * (len(final.seats) - len(occupants))
    labels = check_labels(limits, log.notes.labels)
    return Record(tuple(occupants), caller.key_id, caller.identity, labels, imported=True)


def _clash(match_id: str, holder: str) -> Refusal:
    message = f"{holder} a different match with the id {match_id}; nothing was imported"
    return Refusal(Reason.MATCH_EXISTS, message, match_id=match_id)
