"""Clients for a Cardhall server, blocking and asyncio. They retry and resume by themselves."""

from cardhall.client._asyncio import AsyncClient
from cardhall.client._blocking import Client
from cardhall.client._errors import CardhallError
from cardhall.client._requests import Choice, Target
from cardhall.client._retry import Retry
from cardhall.client._run import run_bot
from cardhall.client._seats import AsyncBot, Bot
from cardhall.v1 import Player

__all__ = [
    "AsyncBot",
    "AsyncClient",
    "Bot",
    "CardhallError",
    "Choice",
    "Client",
    "Player",
    "Retry",
    "Target",
    "run_bot",
]
