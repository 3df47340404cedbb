"""Where the first release kept `Outlook`."""

from cardhall.engine.parts import Outlook

__all__ = ["Outlook"]
