"""Players' names, as they are printed."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Final

# Letters and symbols that Unicode counts as printable, and that fonts leave blank.
_BLANKS: Final = "\u115f\u1160\u2800\u3164\uffa0"
# Digits, and Greek and Cyrillic letters, to the Latin letters that they resemble.
_LOOKALIKES: Final = str.maketrans(
    "01i|αβεζηικμνορτυχаветкмнорсухѕіј",
    "olllabezhlkmnoptyxabetkmhopcyxslj",
)


def visible_name(name: str) -> str:
    """Empty if it has only spaces and invisible characters."""
    return name.strip() if _appearance(name) else ""


def told_apart(names: Sequence[str], labels: Sequence[str] = ()) -> list[str]:
    """The names, with a label after any that look alike. By default it is the seat's number."""
    looks = [_appearance(name) for name in names]
    alike = [looks.count(look) > 1 for look in looks]
    if any(alike) and any(re.search(r"\(.+\)", name) for name in names):
        alike = [True] * len(names)  # A name could imitate another's number.
    suffixes = [f" ({label})" for label in labels or range(len(names))]
    return [name + suffixes[at] * alike[at] for at, name in enumerate(names)]


def _appearance(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).lower()
    drawn = (it for it in letters if unicodedata.category(it)[0] not in "CMZ" and it not in _BLANKS)
    return "".join(drawn).translate(_LOOKALIKES)
