"""Working out again, from the logs, the rows that a recovered file lacks."""

import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Final

from google.protobuf.message import DecodeError

from cardhall import v1
from cardhall.match.milliseconds import millis
from cardhall.match.position import Position
from cardhall.match.record import Occupant, Pool, Record
from cardhall.match.refusals import Refusal
from cardhall.match.replay.loop import positions_in_journal
from cardhall.service.store.appends import append_for, listing_of
from cardhall.service.store.sqlite import matches as matches_sql
from cardhall.service.store.sqlite.salvage import Salvage
from cardhall.service.store.tags import tag, tags_of
from cardhall.service.store.tournaments import digest_after, listed_tournament

# From a tournament's id and commits: how it is listed, its owner and its creator.
ReadTournament = Callable[[str, list[bytes]], tuple[v1.Tournament, str, str]]

_HEAD: Final = "coalesce(live.head, matches.head)"
_HEADS: Final = f"SELECT {_HEAD} FROM matches LEFT JOIN live USING (match_id)"
_CHAINS: Final = """WITH RECURSIVE chain (id, previous) AS (
    SELECT id, previous FROM entries WHERE id IN ({})
    UNION ALL
    SELECT entries.id, entries.previous FROM entries JOIN chain ON entries.id = chain.previous
    WHERE chain.previous < chain.id)"""


@dataclass
class Rebuilt:
    """Ids, of matches unless the name says otherwise."""

    whole: list[str] = field(default_factory=list)
    without_notes: list[str] = field(default_factory=list)
    tournaments: list[str] = field(default_factory=list)
    # These two could not be rebuilt, each for its reason. A damaged one is still listed.
    damaged: dict[str, str] = field(default_factory=dict)
    gone: dict[str, str] = field(default_factory=dict)


class Rebuilder:
    def __init__(self, db: sqlite3.Connection, salvage: Salvage) -> None:
        self.done = Rebuilt()
        self._db, self._salvage = db, salvage
        # Row numbers in the old file, by which its other rows refer to a match.
        named = salvage.index("sqlite_autoindex_matches_1", "match_id, id")
        self._old_numbers: dict[str, int] = dict(named)
        self._old_numbers |= db.execute("SELECT match_id, id FROM matches")
        self._spare_records: dict[int, str] = dict(salvage.index("spare_records", "id, record"))

    def tournaments(self, read: ReadTournament) -> None:
        db, named = self._db, "sqlite_autoindex_tournaments_1"
        for tournament_id, number in self._salvage.index(named, "tournament_id, id"):
            if db.execute("SELECT 1 FROM tournaments WHERE id = ?", (number,)).fetchone():
                continue
            commits = "SELECT number, body FROM tournament_commits WHERE tournament = ? ORDER BY 1"
            bodies = dict(db.execute(commits, (number,)))
            # With commits lost as well, those that are left may not be the latest.
            if not bodies or "tournament_commits" in self._salvage.damaged:
                self._add_damaged_tournament(tournament_id, number)
                continue
            try:
                summary, owner, creator = read(tournament_id, list(bodies.values()))
            except Exception:  # Damage can make a log fail in any way.
                self._add_damaged_tournament(tournament_id, number)
                continue
            db.execute(
                "INSERT INTO tournaments VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?, ?)",
                (
                    *(number, tournament_id, millis(summary.create_time), summary.settings.private),
                    *(owner, creator, max(bodies), summary.SerializeToString()),
                    digest_after(0, list(bodies.values())),
                ),
            )
            self.done.tournaments.append(tournament_id)
        db.execute(
            "DELETE FROM tournament_commits WHERE tournament NOT IN (SELECT id FROM tournaments)"
        )

    def matches(self, deleted: set[str]) -> None:
        """`deleted` are those whose rows could not be removed from the old file."""
        db, records = self._db, self._records_to_rebuild_with()
        creators = dict(db.execute("SELECT match_id, creator FROM live"))
        heads = dict(db.execute("SELECT match_id, head FROM live"))
        wanted = self._old_numbers.keys() - deleted - self._let_go_of_logs()
        # With that index lost too, nothing tells the logs of deleted matches from the others.
        takes_any = {"matches", "sqlite_autoindex_matches_1"} <= self._salvage.damaged
        logs = {
            match_id: (head, journal)
            for match_id, head, journal in self._unclaimed_logs()
            if match_id in wanted or (takes_any and match_id not in self._old_numbers)
        }
        for table in ("tags", "feed_items"):
            db.execute(f"DELETE FROM {table} WHERE match NOT IN (SELECT id FROM matches)")
        db.execute("DELETE FROM live WHERE match_id NOT IN (SELECT match_id FROM matches)")
        for match_id in sorted(wanted | logs.keys()):
            head, journal = logs.get(match_id, (None, b""))
            are_entries_whole = "entries" not in self._salvage.damaged
            is_latest = heads[match_id] == head if match_id in heads else are_entries_whole
            if why_not := self._rebuild(match_id, journal, is_latest, records, creators):
                is_listed = matches_sql.number_of(db, match_id) is not None
                (self.done.damaged if is_listed else self.done.gone)[match_id] = why_not
        for match_id in deleted:
            matches_sql.delete(db, match_id)
        unreachable = "DELETE FROM entries WHERE id NOT IN (SELECT id FROM chain)"
        db.execute(f"{_CHAINS.format(_HEADS)} {unreachable}")

    def listings_and_feeds(self) -> None:
        """They follow from the matches, so nothing of theirs stays lost."""
        db = self._db
        db.execute("INSERT OR IGNORE INTO games SELECT DISTINCT game_id FROM matches")
        for (number,) in db.execute("SELECT id FROM matches").fetchall():
            listed = matches_sql.listing(db, (0, number))
            if not listed.summary.damaged:
                tags = tags_of(listed.summary, listed.record)
                matches_sql.index(db, number, replace(listed, tags=tags))
                if listed.record.duplicate and not listed.summary.HasField("outcome"):
                    self._add_damaged_tournament(listed.record.tournament_id)
        # An ending keeps its place in a feed, or the feed would give it again.
        match_ids = {number: match_id for match_id, number in self._old_numbers.items()}
        places = self._salvage.index("feed_items_in_order", "number, key_id, match")
        db.executemany(
            """UPDATE feed_items SET number = ? WHERE key_id = ? AND number = 0
            AND match = (SELECT id FROM matches WHERE match_id = ? AND head IS NOT NULL)""",
            [(number, key_id, match_ids.get(match)) for number, key_id, match in places],
        )
        db.execute(
            """INSERT OR IGNORE INTO feeds (key_id, last_number)
            SELECT key_id, max(number) FROM feed_items GROUP BY key_id"""
        )

    def _add_damaged_tournament(self, tournament_id: str, number: int | None = None) -> None:
        """Unless it has a row. Without one, its matches would be unsealed."""
        summary = v1.Tournament(tournament_id=tournament_id).SerializeToString()
        self._db.execute(
            "INSERT OR IGNORE INTO tournaments VALUES (?, ?, 0, true, '', '', 0, NULL, ?, 1)",
            (number, tournament_id, summary),
        )

    def _let_go_of_logs(self) -> set[str]:
        """Part each match that is not whole from its log. Gives the ids of those that are whole.

        The number of a lost entry will be given to another match's, so no head may lead to it.
        """
        db, whole = self._db, set()
        rows = f"SELECT match_id, matches.id, {_HEAD} FROM matches LEFT JOIN live USING (match_id)"
        for match_id, number, head in db.execute(rows).fetchall():
            if self._journal(head) and not matches_sql.listing(db, (0, number)).summary.damaged:
                whole.add(match_id)
            else:
                db.execute("DELETE FROM live WHERE match_id = ?", (match_id,))
                db.execute("UPDATE matches SET head = NULL WHERE id = ?", (number,))
        return whole

    def _unclaimed_logs(self) -> Iterator[tuple[str, int, bytes]]:
        """Each one's match, last row and bytes, oldest first."""
        ends = f"""SELECT id FROM entries EXCEPT SELECT previous FROM entries WHERE previous < id
            EXCEPT {_HEADS} ORDER BY 1"""
        for (head,) in self._db.execute(ends).fetchall():
            try:
                journal = self._journal(head)
                if match_id := v1.Log.FromString(journal).header.match_id:
                    yield match_id, head, journal
            except DecodeError:
                pass

    def _journal(self, head: int | None) -> bytes:
        """Empty unless the chain reaches back to the header."""
        links = "SELECT chain.previous, body FROM chain JOIN entries USING (id) ORDER BY id"
        rows = self._db.execute(f"{_CHAINS.format('?')} {links}", (head,)).fetchall()
        return b"".join(body for _, body in rows) if rows and rows[0][0] is None else b""

    def _spare_record(self, old_number: int) -> Record | None:
        """Only an unfinished match has one."""
        try:
            return Record.from_json(self._spare_records[old_number])
        except (ValueError, LookupError, TypeError, AttributeError):
            return None

    def _nameless_occupants(self, position: Position) -> Iterator[Occupant]:
        """A join's receipt has its token's serial. Of several, none is known to be the latest."""
        grants = "SELECT seat, max(generation) FROM receipts WHERE match_id = ? GROUP BY seat"
        serials = dict(self._db.execute(grants, (position.setup.match_id,)))
        for number, seat in enumerate(position.seats):
            serial = serials.get(number, 0) if seat.generation == 1 else 0
            yield Occupant(serial_offset=max(serial - 1, 0))

    def _records_to_rebuild_with(self) -> dict[int, Record]:
        """By old row number, what the indexes know of each match's record."""
        db = self._db
        owners = self._salvage.index("matches_by_owner", "id, owner")
        in_feeds = {number for (number,) in db.execute("SELECT match FROM feed_items")}
        records = {
            number: Record((), owner, imported=number not in in_feeds) for number, owner in owners
        }
        for row in db.execute("SELECT tournament_id, summary, created, id FROM tournaments"):
            settings = listed_tournament(row)[0].settings
            tagged = "SELECT match FROM tags WHERE value = ?"
            for (number,) in db.execute(tagged, (tag("tournament", row[0]),)):
                duplicate = settings.duplicate or not settings.game_id
                record = records.get(number, Record(()))
                records[number] = replace(record, tournament_id=row[0], duplicate=duplicate)
        return records

    def _rebuild(
        self,
        match_id: str,
        journal: bytes,
        is_latest: bool,
        records: dict[int, Record],
        creators: dict[str, str],
    ) -> str | None:
        """Gives the reason if it cannot be done."""
        if not journal:
            return "part of its log is lost"
        try:
            *_, position = positions_in_journal(journal)
        except Exception as error:
            return str(error) if isinstance(error, Refusal) else "its log does not replay"
        if not (is_latest or position.is_over):
            # To go on from an earlier move would undo moves, and bring back replaced tokens.
            return "the end of its log may be lost"
        db, number = self._db, matches_sql.number_of(self._db, match_id)
        old_number = self._old_numbers.get(match_id, 0)
        record = self._spare_record(old_number)
        if number and not (listed := matches_sql.listing(db, (0, number))).summary.damaged:
            record = listed.record
        if record is not None:
            self.done.whole.append(match_id)
        else:
            record = replace(
                records.get(old_number, Record(())),
                occupants=tuple(self._nameless_occupants(position)),
                creator=creators.get(match_id, ""),
                # A pool of its own, since a stranger must not get a seat that was reserved.
                pool=Pool(match_id) if position.setup.header.origin.quick_match else None,
            )
            self.done.without_notes.append(match_id)
        for table in ("tags", "feed_items"):
            db.execute(f"DELETE FROM {table} WHERE match = ?", (number,))
        db.execute("DELETE FROM matches WHERE id = ?", (number,))
        due = None if position.is_over else 0  # A server works out the real time when it looks.
        listed = listing_of(position, record)
        matches_sql.append(db, append_for(position, None, journal, due, listed))
        return None
