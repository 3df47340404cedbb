"""The services that every server started from the command line offers beside its own."""

from collections.abc import Callable

from cardhall.arena.api import Arena
from cardhall.service.api.backend import Backend
from cardhall.service.api.routes import Extension

EXTENSIONS: list[Callable[[Backend], Extension]] = [Arena]
