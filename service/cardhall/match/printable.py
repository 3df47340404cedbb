"""Showing a match's words and its users' text to people."""

from cardhall import v1


def status_name(status: v1.MatchStatus.ValueType) -> str:
    return v1.MatchStatus.Name(status).removeprefix("MATCH_STATUS_").lower()


def as_cell(text: str) -> str:
    """A user's text, which neither a spreadsheet nor a terminal will act on."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def printable(text: str) -> str:
    """Control and direction characters written out as escapes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
