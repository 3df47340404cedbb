"""The `cardhall` command."""

from cardhall.cli.app import main

__all__ = ["main"]
