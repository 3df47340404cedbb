"""The standings as JSON and as CSV."""

import csv
import io
import json
from typing import Any, Final

from cardhall import v1
from cardhall.match.printable import as_cell
from cardhall.tournaments.reports import wording
from cardhall.tournaments.reports.scale import Scale

_ESTIMATE_FIGURES: Final = ("rating", "low", "high")


def as_dict(tournament: v1.Tournament) -> dict[str, Any]:
    settings, scale = tournament.settings, Scale(tournament.settings)
    names = {standing.entrant: standing.name for standing in tournament.standings}
    standings = [
        _figures(place, standing, scale)
        | {
            "adjusted": _adjusted(standing, scale),
            **(_versions(standing, scale) if settings.HasField("ladder") else {}),
            "faults": _faults(standing),
            "cpu_seconds_a_move": _cpu_seconds_a_move(standing.thinking),
            "meetings": [
                {"opponent": names[it.opponent], "wins": it.wins}
                | {"draws": it.draws, "losses": it.losses}
                | _points(it, scale)
                for it in standing.meetings
            ],
        }
        for place, standing in enumerate(tournament.standings, 1)
    ]
    return {
        "tournament_id": tournament.tournament_id,
        "name": settings.name,
        "game": settings.game_id,
        "players": settings.seat_count,
        "unit": scale.unit,
        "format": wording.format_of(settings),
        "deals": settings.deals,
        "duplicate": settings.duplicate,
        "chosen_seed": tournament.chosen_seed,
        "status": wording.status_of(tournament),
        "matches": tournament.ended_count,
        "standings": standings,
        "sprt": _sprt(tournament) if tournament.HasField("sprt") else None,
        "findings": list(wording.findings(tournament)),
    }


def as_json(tournament: v1.Tournament) -> str:
    return json.dumps(as_dict(tournament), indent=2) + "\n"


def as_csv(tournament: v1.Tournament) -> str:
    """A row for each bot. The last columns are the cross table: its score against each place."""
    text = io.StringIO()
    table, standings = csv.writer(text), tournament.standings
    scale = Scale(tournament.settings)
    kind = "points" if scale.in_points else "score"
    versus = [f"{kind}_vs_{place}" for place in range(1, len(standings) + 1)]
    others = [f"adjusted_{figure}" for figure in _ESTIMATE_FIGURES]
    has_thinking = wording.has_thinking(tournament)
    others += ["cpu_seconds_a_move"] * has_thinking
    table.writerow([*_figures(0, v1.Standing(), scale), *_faults(v1.Standing()), *others, *versus])
    for place, standing in enumerate(standings, 1):
        cells = [*_figures(place, standing, scale).values(), *_faults(standing).values()]
        cells += map((_adjusted(standing, scale) or {}).get, _ESTIMATE_FIGURES)
        cells += [_cpu_seconds_a_move(standing.thinking)] * has_thinking
        shares = {
            it.opponent: round(it.points if scale.in_points else scale.share(it), 4)
            for it in standing.meetings
        }
        cells += [shares.get(other.entrant) for other in standings]
        table.writerow([as_cell(it) if isinstance(it, str) else it for it in cells])
    return "\ufeff" + text.getvalue()  # Without the mark, Excel garbles accented names.


def _points(of: v1.Standing | v1.Standing.Meeting, scale: Scale) -> dict[str, float | None]:
    mean = round(of.points, 4) if of.HasField("points") else None
    return {"points": mean} if scale.in_points else {}


def _figures(place: int, standing: v1.Standing, scale: Scale) -> dict[str, Any]:
    return {
        "place": place,
        "name": standing.name,
        **_rounded(standing, scale),
        "beats_next": round(standing.beats_next, 4) if standing.HasField("beats_next") else None,
        "clear_of_next": standing.clear_of_next,
        "score": round(standing.score, 4) if standing.HasField("score") else None,
        **_points(standing, scale),
        "matches": standing.matches,
        "deals": standing.deals,
        "byes": standing.byes,
        "disqualified": standing.disqualified,
        "matches_needed": standing.matches_needed,
    }


def _rounded(rated: object, scale: Scale) -> dict[str, float]:
    return {name: round(getattr(rated, name), scale.digits + 1) for name in _ESTIMATE_FIGURES}


def _versions(standing: v1.Standing, scale: Scale) -> dict[str, Any]:
    versions = [
        {"version": it.version, "matches": it.latest.matches} | _rounded(it.latest, scale)
        for it in standing.versions
    ]
    return {"version": standing.version, "versions": versions}


def _adjusted(standing: v1.Standing, scale: Scale) -> dict[str, float] | None:
    return _rounded(standing.adjusted, scale) if standing.adjusted.HasField("rating") else None


def _cpu_seconds_a_move(thinking: v1.Thinking) -> float | None:
    return round(thinking.cpu_seconds / thinking.moves, 6) if thinking.moves else None


def _faults(standing: v1.Standing) -> dict[str, int]:
    return {
        kind: getattr(standing.faults, kind) for kind in standing.faults.DESCRIPTOR.fields_by_name
    }


def _sprt(tournament: v1.Tournament) -> dict[str, Any]:
    terms, sprt = tournament.settings.sprt, tournament.sprt
    hypotheses = ("lead0", "lead1") if terms.HasField("lead0") else ("elo0", "elo1")
    verdict = v1.SprtProgress.Verdict.Name(sprt.verdict).removeprefix("VERDICT_")
    return {
        "verdict": verdict if sprt.verdict else None,
        **{name: getattr(terms, name) for name in (*hypotheses, "alpha", "beta", "adjusted")},
        "llr": round(sprt.llr, 4) if sprt.HasField("llr") else None,
        **{name: round(getattr(sprt, name), 4) for name in ("lower_bound", "upper_bound")},
        "deal_counts": list(sprt.deal_counts),
    }
