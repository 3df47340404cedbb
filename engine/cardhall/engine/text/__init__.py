"""Games in words."""

from cardhall.engine.style import Style, counted
from cardhall.engine.text.narrator import Narrator

__all__ = ["Narrator", "Style", "counted"]
