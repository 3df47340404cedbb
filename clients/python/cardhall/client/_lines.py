"""The line protocol, with no I/O: the line for a turn, and the move that an answer means."""

import re
from collections.abc import Sequence
from typing import Final

from cardhall import v1
from cardhall.client._json import MessageWriter, as_json

LONGEST_ANSWER: Final = 4096
HOW_TO_FLUSH: Final = (
    "Flush after each answer, as with std::endl, fflush(stdout) or print(..., flush=True)."
)
# What to submit for a wrong answer. The server refuses it, and counts an illegal move.
NO_MOVE: Final = v1.GameMove()

_MOST_QUOTED_LABELS: Final = 5
_NUMBER: Final = re.compile("-?[0-9]{1,40}")
_AS_TYPED: Final = str.maketrans("♥♦♣♠★_", "hdcs* ")


class WrongAnswer(Exception):
    """What the program printed, in words that follow its name."""


class TurnWriter(MessageWriter):
    def line(
        self, turn: v1.Update, seconds_left: float | None, error: str = "", text: str | None = None
    ) -> bytes:
        """`error` is what was wrong with the last answer to this turn."""
        extras = f',"error":{as_json(f"You {error}")}' if error else ""
        if turn.reaction:
            extras += ',"reaction":true'
        if text is not None:
            extras += f',"text":{as_json(f"{text}{_asking_again(error)}")}'
        return (
            f'{{"match_id":{as_json(turn.match_id)},"game_id":{as_json(turn.game_id)},'
            f'"options":{self.write(turn.options)},"seat":{turn.seat},'
            f'"move_number":{turn.move_number},'
            f'"seconds_left":{"null" if seconds_left is None else round(seconds_left, 3)},'
            f'"legal_moves":{self.write_all(turn.legal_moves)},"view":{self.write(turn.view)},'
            f'"events":{self.write_all(turn.events)}{extras}}}\n'
        ).encode()


def _asking_again(error: str) -> str:
    return f"\nYou {error} Answer again, with nothing but the move's number.\n" if error else ""


def text_of(line: bytes | bytearray) -> str:
    return line[:LONGEST_ANSWER].decode("utf-8-sig", "replace").strip()


def extra_line(line: bytes) -> WrongAnswer:
    return WrongAnswer(
        f"printed an extra line, {text_of(line)!r:.80}. Print one line for each turn, and anything "
        "else to standard error."
    )


def choice_in(line: bytes, moves: Sequence[v1.LegalMove]) -> int | tuple[int, int]:
    """The whole answer must be an index or a label. No move is ever guessed from part of it.

    A move with a range takes its number after its index, or in place of the range in its label.
    """
    answer = text_of(line)
    if answer.isascii() and answer.isdecimal() and int(answer) < len(moves):
        return int(answer)
    # A label may be typed as in the terminal: "PLAY 8c 2h" for "play 2♥ 8♣".
    for form in (str.casefold, _words, _words_in_any_order):
        wanted = form(answer)
        if len(found := [move.index for move in moves if form(move.label) == wanted]) == 1:
            return found[0]
    if (numbered := _with_number(answer, moves)) is not None:
        move, number = numbered
        if move.range.lowest <= number <= move.range.highest:
            return move.index, number
        raise WrongAnswer(f"printed {answer!r:.80}, which is outside the range {move.label!r}.")
    labels = [repr(move.label) for move in moves[:_MOST_QUOTED_LABELS]]
    more = ", …" if len(moves) > len(labels) else ""
    raise WrongAnswer(
        f"printed {answer!r:.80}, which is neither an index from 0 to {len(moves) - 1} nor a "
        f"move's label ({', '.join(labels)}{more})."
    )


def _with_number(answer: str, moves: Sequence[v1.LegalMove]) -> tuple[v1.LegalMove, int] | None:
    """The move with a range that an answer such as "2 57" or "raise 57" names, and the number."""
    words = _words(answer)
    for move in (it for it in moves if it.HasField("range")):
        for place, word in reversed(list(enumerate(words))):
            name = words[:place] + words[place + 1 :]
            is_named = name == _words(move.range.name) or (name == [str(move.index)] and place == 1)
            if is_named and _NUMBER.fullmatch(word):
                return move, int(word)
    return None


def _words(label: str) -> list[str]:
    return label.casefold().translate(_AS_TYPED).split()


def _words_in_any_order(label: str) -> list[str]:
    words = _words(label)
    return words[:1] + sorted(words[1:])
