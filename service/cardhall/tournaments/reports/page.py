"""The result as one HTML page, which needs no script and no other file."""

from importlib.resources import files
from math import ceil, floor

from jinja2 import Environment, StrictUndefined

from cardhall import v1
from cardhall.match.printable import printable
from cardhall.tournaments.reports import wording
from cardhall.tournaments.reports.legibility import with_distinct_names
from cardhall.tournaments.reports.scale import Scale

_MOST_TICKS = 7


def as_html(tournament: v1.Tournament) -> str:
    tournament = with_distinct_names(tournament)
    jinja = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if isinstance(value, str) else value,
    )
    template = jinja.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    scale = Scale(tournament.settings)
    ticks = _ticks([it for it in tournament.standings if it.deals], 10**-scale.digits)
    return template.render(
        tournament=tournament,
        wording=wording,
        scale=scale,
        ticks=ticks,
        x=lambda rating: f"{100 * (rating - ticks[0]) / (ticks[-1] - ticks[0]):.2f}%",
        meetings={
            (standing.entrant, meeting.opponent): meeting
            for standing in tournament.standings
            for meeting in standing.meetings
        },
    )


def _ticks(standings: list[v1.Standing], grain: float) -> list[float]:
    """Round ratings that span every interval."""
    low = min([-grain, *(min(it.low, it.adjusted.low) for it in standings)])
    high = max([grain, *(max(it.high, it.adjusted.high) for it in standings)])
    steps = (grain * digit * 10**power for power in range(12) for digit in (1, 2, 5))
    step = next(it for it in steps if (high - low) / it < _MOST_TICKS)
    return [step * tick for tick in range(floor(low / step), ceil(high / step) + 1)]
