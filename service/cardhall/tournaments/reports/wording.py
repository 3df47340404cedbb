"""The words and figures that every report shares."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Final

from cardhall import v1
from cardhall.engine import all_games
from cardhall.engine.text import counted
from cardhall.tournaments.reports.scale import Scale

_FAULTS: Final = {
    "timeouts": "timeout",
    "errors": "illegal move",
    "forfeits": "forfeit",
    "absences": "absence",
    "reported": "incident",
}
_MOST_PAIRS_NAMED: Final = 5
_CLEAR: Final = 0.975


def matches(count: int) -> str:
    return f"{count:,} match{'es' * (count != 1)}"


def status_of(tournament: v1.Tournament) -> str:
    if tournament.closing:
        return "closing"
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
        "": deals,  # Standings made from logs.
        "gauntlet": f"gauntlet, {deals} a table",
        "swiss": f"Swiss of {counted(settings.swiss.rounds, 'round')}, {deals} a table",
        "sprt": f"SPRT, up to {deals}",
        "ladder": f"ladder with {settings.ladder.anchor} at 0",
    }.get(format_of(settings), f"round robin, {deals} a table")
    bots = counted(tournament.entrant_count, "bot")
    teams = f" as {settings.team_count} teams" if settings.team_count else ""
    tables = f"tables of {settings.seat_count}{teams}"
    return f"{_game_title(settings.game_id)}, {bots} at {tables}, {shape}"


def has_adjusted(tournament: v1.Tournament) -> bool:
    return any(it.HasField("adjusted") for it in tournament.standings)


def explanations(tournament: v1.Tournament) -> list[str]:
    """Of the columns that need one."""
    scale = Scale(tournament.settings)
    rating = [f"Rating is the {scale.meaning}."] * scale.in_points
    adjusted = "Adjusted is the rating with the luck of the cards taken out."
    return rating + [adjusted] * has_adjusted(tournament)


def columns(tournament: v1.Tournament) -> list[str]:
    others = ["Adjusted"] * has_adjusted(tournament)
    others += ["CPU a move"] * has_thinking(tournament)
    scale = Scale(tournament.settings)
    rating, score = ("Rating", f"Mean {scale.unit}") if scale.in_points else ("Elo", "Score")
    return ["#", "Bot", rating, "95% interval", "Beats next", score, "Matches", *others, "Faults"]


def rows(tournament: v1.Tournament) -> Iterator[list[str]]:
    """Each standing's cells under columns()."""
    standings, shows_adjusted = tournament.standings, has_adjusted(tournament)
    shows_thinking, scale = has_thinking(tournament), Scale(tournament.settings)
    for place, standing in enumerate(standings, 1):
        rated = standing.deals > 0
        compared = rated and standing.HasField("beats_next") and standings[place].deals > 0
        score = scale.mean(standing.points) if scale.in_points else f"{standing.score:.1%}"
        yield [
            f"{place}?" if standing.matches_needed else str(place),
            f"{standing.name} ({standing.version})" if standing.version else standing.name,
            scale.rating(standing.rating) if rated else "",
            f"{scale.rating(standing.low)} to {scale.rating(standing.high)}" if rated else "",
            _likelihood(standing.beats_next) if compared else "",
            score if rated else "",
            str(standing.matches),
            *[_with_margin(standing.adjusted, scale)] * shows_adjusted,
            *[_cpu_a_move(standing.thinking)] * shows_thinking,
            faults(standing),
        ]


def has_thinking(tournament: v1.Tournament) -> bool:
    return any(it.thinking.moves for it in tournament.standings)


def _cpu_a_move(thinking: v1.Thinking) -> str:
    return f"{1000 * thinking.cpu_seconds / thinking.moves:,.1f} ms" if thinking.moves else ""


def _with_margin(estimate: v1.Standing.Estimate, scale: Scale) -> str:
    margin = scale.size((estimate.high - estimate.low) / 2)
    return f"{scale.rating(estimate.rating)} ± {margin}" if estimate.HasField("rating") else ""


def faults(standing: v1.Standing) -> str:
    counts = ((getattr(standing.faults, kind), noun) for kind, noun in _FAULTS.items())
    said = [counted(count, noun) for count, noun in counts if count]
    return ", ".join(["disqualified"] * standing.disqualified + said) or "none"


def findings(tournament: v1.Tournament) -> Iterator[str]:
    """What the figures show, and what they do not, in plain sentences."""
    is_ladder = tournament.settings.HasField("ladder")
    if is_ladder and tournament.tournament_id:
        yield f"The ladder is {status_of(tournament)}."
    elif tournament.status != v1.TOURNAMENT_STATUS_FINISHED:
        done = f"{tournament.ended_count:,} of {matches(tournament.match_count)}"
        yield f"The tournament is {status_of(tournament)}, after {done}."
    if tournament.game_failed:
        yield "Its game kept failing. The outcome of each aborted match says how."
    if tournament.HasField("sprt") and tournament.entrant_count == 2:
        yield _test(tournament)
    else:
        yield from _separation([it for it in tournament.standings if not it.disqualified])
    if any(it.matches_needed for it in tournament.standings):
        yield (
            "A place marked ? is provisional: that version has too few matches so far, "
            "and is listed below those that have enough."
        )
    if tournament.settings.partner and not all(it.bot for it in tournament.standings):
        yield f"Each outside bot plays one seat, with {tournament.settings.partner} as its partner."
    for standing in tournament.standings:
        if standing.disqualified:
            result = "is dealt no more" if is_ladder else "is scored last in all of its"
            yield f"{standing.name} was disqualified, and {result} matches."
    if any(it.faults.timeouts > it.thinking.timeouts and not it.bot for it in tournament.standings):
        yield (
            "A bot's clocks run in all the matches that it is dealt at once. If one times out "
            "although it moves quickly enough, lower its capacity."
        )
    if any(it.faults.forfeits or it.faults.absences for it in tournament.standings):
        count = "score the least" if tournament.settings.HasField("points") else "count as losses"
        yield f"Forfeits {count}, so the ratings measure reliability as well as play."
    if tournament.settings.table_rules.open_cards:
        yield "Cards are open: once a match is over, all who can see it may see every card."
    if tournament.chosen_seed:
        yield "The seed was chosen, so a bot that guessed it could have known every card."


def _separation(standings: list[v1.Standing]) -> Iterator[str]:
    pairs = [pair for pair in pairwise(standings) if pair[0].deals and pair[1].deals]
    pairs = [(one, other) for one, other in pairs if one.HasField("beats_next")]
    close = [(one, other) for one, other in pairs if not one.clear_of_next]
    if pairs and not close and not any(it.matches_needed for it in standings):
        yield "Each bot is clearly stronger than the next."
    for one, other in close[:_MOST_PAIRS_NAMED]:
        yield _too_close(one, other)
    if len(close) > _MOST_PAIRS_NAMED:
        more = counted(len(close) - _MOST_PAIRS_NAMED, "more pair")
        yield f"Nor can it separate {more} of neighbours: all that beat the next under 97.5%."


def _too_close(one: v1.Standing, other: v1.Standing) -> str:
    chance = one.adjusted.beats_next if one.adjusted.HasField("beats_next") else 0.5
    if 1 - _CLEAR <= chance <= _CLEAR:
        return f"The data cannot separate {one.name} and {other.name}."
    stronger, weaker = (one, other) if chance > _CLEAR else (other, one)
    return f"Only with the luck taken out is {stronger.name} clearly stronger than {weaker.name}."


def _test(tournament: v1.Tournament) -> str:
    terms, sprt = tournament.settings.sprt, tournament.sprt
    first, second = sorted(tournament.standings, key=lambda it: it.entrant)
    lead = f"{first.name}'s lead over {second.name} is"
    scale = Scale(tournament.settings)
    low, high = (terms.lead0, terms.lead1) if scale.in_points else (terms.elo0, terms.elo1)
    verdict = {
        v1.SprtProgress.VERDICT_H1: f"accepts H1: {lead} {high:g} {scale.unit} rather than {low:g}",
        v1.SprtProgress.VERDICT_H0: f"accepts H0: {lead} {low:g} {scale.unit} rather than {high:g}",
    }.get(sprt.verdict, f"has not decided whether {lead} {low:g} or {high:g} {scale.unit}")
    bounds = f"bounds {sprt.lower_bound:.2f} and {sprt.upper_bound:.2f}"
    deals = counted(sum(sprt.deal_counts), "deal")
    test = "luck-adjusted SPRT" if terms.adjusted else "SPRT"
    evidence = f" (LLR {sprt.llr:.2f}, {bounds})" if sprt.HasField("llr") else ""
    return f"After {deals} the {test} {verdict}{evidence}."


def _likelihood(chance: float) -> str:
    return ">99.9%" if chance > 0.999 else f"{chance:.1%}"


def _game_title(game_id: str) -> str:
    return {game.id: game.title for game in all_games()}.get(game_id, game_id)
