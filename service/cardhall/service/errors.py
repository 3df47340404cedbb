"""The error of a server that cannot start. cardhall.match.refusals has those of calls."""


class StartupError(Exception):
    """Why a server cannot start, in one line."""
