"""The words and figures that every report shares."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Final

from cardhall import v1
from cardhall.engine import GAME_IDS, get_game
from cardhall.engine.text import counted

COLUMNS: Final = ("#", "Bot", "Elo", "95% interval", "Beats next", "Score", "Matches", "Faults")

_FAULTS: Final = {
    "timeouts": "timeout",
    "errors": "illegal move",
    "forfeits": "forfeit",
    "absences": "absence",
    "reported": "incident",
}
_MOST_PAIRS_NAMED: Final = 5


def matches(count: int) -> str:
    return f"{count:,} match{'es' * (count != 1)}"


def status_of(tournament: v1.Tournament) -> str:
    return v1.TournamentStatus.Name(tournament.status).removeprefix("TOURNAMENT_STATUS_").lower()


def format_of(settings: v1.TournamentSettings) -> str:
    return (settings.WhichOneof("format") or "").replace("_", "-")


def title(tournament: v1.Tournament) -> str:
    return tournament.settings.name or f"{_game_title(tournament.settings.game_id)} tournament"


def description(tournament: v1.Tournament) -> str:
    settings = tournament.settings
    deals = (
        f"{settings.deals:,} {'duplicate ' * settings.duplicate}deal{'s' * (settings.deals > 1)}"
    )
    shape = {
        "gauntlet": f"gauntlet, {deals} a table",
        "swiss": f"Swiss of {counted(settings.swiss.rounds, 'round')}, {deals} a table",
        "sprt": f"SPRT, up to {deals}",
    }.get(format_of(settings), f"round robin, {deals} a table")
    bots = counted(tournament.entrant_count, "bot")
    return f"{_game_title(settings.game_id)}, {bots} at tables of {settings.seat_count}, {shape}"


def row(place: int, standing: v1.Standing) -> tuple[str, ...]:
    """Its cells under COLUMNS."""
    rated = standing.deals > 0
    compared = rated and standing.HasField("beats_next")
    return (
        str(place),
        standing.name,
        signed(standing.rating) if rated else "",
        f"{signed(standing.low)} to {signed(standing.high)}" if rated else "",
        _likelihood(standing.beats_next) if compared else "",
        f"{standing.score:.1%}" if rated else "",
        str(standing.matches),
        faults(standing),
    )


def signed(elo: float) -> str:
    return f"{round(elo):+}" if round(elo) else "0"


def faults(standing: v1.Standing) -> str:
    counts = ((getattr(standing.faults, kind), noun) for kind, noun in _FAULTS.items())
    said = [counted(count, noun) for count, noun in counts if count]
    return ", ".join(["disqualified"] * standing.disqualified + said) or "none"


def share(meeting: v1.Standing.Meeting) -> float:
    return (meeting.wins + meeting.draws / 2) / (meeting.wins + meeting.draws + meeting.losses)


def findings(tournament: v1.Tournament) -> Iterator[str]:
    """What the figures show, and what they do not, in plain sentences."""
    if tournament.status != v1.TOURNAMENT_STATUS_FINISHED:
        done = f"{tournament.ended_count:,} of {matches(tournament.match_count)}"
        yield f"The tournament is {status_of(tournament)}, after {done}."
    if tournament.HasField("sprt") and tournament.entrant_count == 2:
        yield _test(tournament)
    else:
        yield from _separation([it for it in tournament.standings if not it.disqualified])
    for standing in tournament.standings:
        if standing.disqualified:
            yield f"{standing.name} was disqualified, and is scored last in all of its matches."
    if any(it.faults.forfeits or it.faults.absences for it in tournament.standings):
        yield "Forfeits count as losses, so the ratings measure reliability as well as play."
    if tournament.chosen_seed:
        yield "The seed was chosen, so a bot that guessed it could have known every card."


def _separation(standings: list[v1.Standing]) -> Iterator[str]:
    pairs = [pair for pair in pairwise(standings) if pair[0].deals and pair[1].deals]
    close = [(one, other) for one, other in pairs if not one.clear_of_next]
    if pairs and not close:
        yield "Each bot is clearly stronger than the next."
    for one, other in close[:_MOST_PAIRS_NAMED]:
        yield f"The data cannot separate {one.name} and {other.name}."
    if len(close) > _MOST_PAIRS_NAMED:
        more = counted(len(close) - _MOST_PAIRS_NAMED, "more pair")
        yield f"Nor can it separate {more} of neighbours: all that beat the next under 97.5%."


def _test(tournament: v1.Tournament) -> str:
    terms, sprt = tournament.settings.sprt, tournament.sprt
    first, second = sorted(tournament.standings, key=lambda it: it.entrant)
    lead = f"{first.name}'s lead over {second.name} is"
    verdict = {
        v1.SprtProgress.VERDICT_H1: f"accepts H1: {lead} {terms.elo1:g} Elo rather than "
        f"{terms.elo0:g}",
        v1.SprtProgress.VERDICT_H0: f"accepts H0: {lead} {terms.elo0:g} Elo rather than "
        f"{terms.elo1:g}",
    }.get(sprt.verdict, f"has not decided whether {lead} {terms.elo0:g} or {terms.elo1:g} Elo")
    bounds = f"bounds {sprt.lower_bound:.2f} and {sprt.upper_bound:.2f}"
    deals = counted(sum(sprt.deal_counts), "deal")
    return f"After {deals} the SPRT {verdict} (LLR {sprt.llr:.2f}, {bounds})."


def _likelihood(chance: float) -> str:
    return ">99.9%" if chance > 0.999 else f"{chance:.1%}"


def _game_title(game_id: str) -> str:
    return get_game(game_id).title if game_id in GAME_IDS else game_id  # The server may be newer.
