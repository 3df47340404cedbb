"""Starts bots that are commands, and ends them together with all that they started."""

from cardhall.processes.bot_process import (
    BotProcess,
    CannotStart,
    Endpoint,
    bridge_command,
    check_command,
)

__all__ = ["BotProcess", "CannotStart", "Endpoint", "bridge_command", "check_command"]
