"""What running a plan can raise. Each message is one line, for the organiser."""


class TournamentError(Exception):
    """The tournament could not be run."""


class BadPlan(TournamentError):
    """A mistake in a plan, a roster or the way that they were to be run."""
