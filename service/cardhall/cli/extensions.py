"""The services that every server started from the command line offers beside its own."""

from collections.abc import Callable

from cardhall.service.api.context import ApiContext
from cardhall.service.api.routes import Extension
from cardhall.tournaments.api import TournamentService

EXTENSIONS: list[Callable[[ApiContext], Extension]] = [TournamentService]
