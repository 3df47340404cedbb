"""The public Python API, as docs/python-api.md lists it."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/python-api.md"


def listed_names():
    """The page's names, by module."""
    rows = re.findall(r"^\| `(cardhall[\w.]+)` \|(.*)\|$", PAGE.read_text(), re.M)
    return {module: re.findall(r"`(\w+)`", names) for module, names in rows}
