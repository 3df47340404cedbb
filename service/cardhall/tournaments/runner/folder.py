"""A tournament's folder: what lets the same command find it again, and what it leaves."""

import csv
import io
import json
import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from dataclasses import astuple
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from cardhall import v1
from cardhall.match.printable import as_cell
from cardhall.tournaments.files.roster import Roster
from cardhall.tournaments.files.text import write_whole

if TYPE_CHECKING:  # It loads the whole server, which the submissions' process has no use for.
    from cardhall.tournaments.files.plan import Plan


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.db = path / "tournament.db"
        self.tokens = path / "tokens.csv"
        self.owner_token = path / "owner-token"
        self.reports = [path / name for name in ("report.html", "standings.csv", "standings.json")]
        self._request_id = path / "request-id"

    @classmethod
    def latest(cls, root: Path, plan: "Plan", host: str) -> "Folder":
        """That of this plan's latest run on this server or database. It may not exist yet."""
        # Of a roster only its path counts, so that latecomers can be added before the start.
        # A ladder's rate and bots can change too.
        settings = deepcopy(plan.settings)
        if plan.is_ladder:
            settings.ladder.ClearField("matches_per_minute")
        if plan.submissions:
            settings.ClearField("concurrency")  # It follows the cores that are free to use.
        identity = [
            settings.SerializeToString(deterministic=True).hex(),
            plan.seed,
            [astuple(contestant) for contestant in plan.contestants if not plan.is_ladder],
            plan.roster and str(plan.roster.resolve()),
            host,
            *(plan.submissions.identity(not plan.is_ladder) if plan.submissions else ()),
        ]
        title = slug(plan.settings.name) or plan.settings.game_id
        stem = f"{title}-{sha256(json.dumps(identity).encode()).hexdigest()[:8]}"
        numbers = (path.name.removeprefix(f"{stem}-") for path in root.glob(f"{stem}-*"))
        last = max((int(number) for number in numbers if number.isdecimal()), default=1)
        return cls(root / f"{stem}-{last}")

    def following(self) -> "Folder":
        stem, _, number = self.path.name.rpartition("-")
        return Folder(self.path.with_name(f"{stem}-{int(number) + 1}"))

    @property
    def is_begun(self) -> bool:
        return self._request_id.exists()

    @property
    def is_reported(self) -> bool:
        return self.reports[-1].exists()

    def begin(self) -> None:
        """A request id is kept before it is sent, so creating the tournament again finds it."""
        if not self.is_begun:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.mkdir(mode=0o700, exist_ok=True)
            (self.path / ".gitignore").write_text("*\n")  # It holds tokens.
            write_whole(self._request_id, secrets.token_hex(16))

    def request_id(self) -> str:
        return self._request_id.read_text().strip()

    def log_of(self, entrant: v1.EntrantAccess) -> Path:
        return self.path / f"{entrant.entrant + 1}-{slug(entrant.name) or 'bot'}.log"

    def saved_tokens(self) -> dict[str, str]:
        """By each name as its cell has it. None if the file is gone, or was saved another way."""
        with suppress(OSError, UnicodeError, KeyError, csv.Error):
            rows = csv.DictReader(io.StringIO(self.tokens.read_text("utf-8-sig")))
            return {row["name"]: row["token"] for row in rows}
        return {}

    def write_tokens(
        self, entrants: Iterable[v1.EntrantAccess], server: str, roster: Roster | None
    ) -> None:
        """With the roster's other columns, ready for a mail merge."""
        roster, own = roster or Roster([], {}), ["name", "server", "token"]
        kept = [n for n, column in enumerate(roster.columns) if column.lower() not in own]
        text = io.StringIO()
        table = csv.writer(text)
        table.writerow(map(as_cell, [*own, *(roster.columns[n] for n in kept)]))
        for entrant in entrants:
            cells = roster.rows.get(entrant.name, [""] * len(roster.columns))
            table.writerow(
                map(as_cell, [entrant.name, server, entrant.token, *(cells[n] for n in kept)])
            )
        write_whole(self.tokens, "\ufeff" + text.getvalue())
        self.tokens.chmod(0o600)


def slug(text: str) -> str:
    return re.sub("[^a-z0-9]+", "-", text.lower())[:40].strip("-")
