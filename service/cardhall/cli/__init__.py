"""The `cardhall` command. Each subcommand is a module, loaded only when it is the one asked for."""

from cardhall.cli._main import main

__all__ = ["main"]
