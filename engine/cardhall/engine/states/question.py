"""Several seats that are asked at once."""

from mypy_extensions import mypyc_attr

from cardhall.engine.moves.notation import Move


@mypyc_attr(serializable=True)
class Question:
    """Who is asked, and what they have answered. Clones share it, so it is replaced, never changed.

    The rules get the answers only when the last is in, so no seat can learn another's before it
    has given its own, in whichever order they come.
    """

    def __init__(
        self,
        seats: tuple[int, ...],
        turn: int,
        pass_move: Move | None,
        first_wins: bool,
        seconds: float,
        answers: dict[int, Move],
    ) -> None:
        self.seats = seats
        self.turn = turn  # Whose turn it was.
        self.pass_move = pass_move  # Only a chance to react has one.
        self.first_wins = first_wins
        self.seconds = seconds
        self.answers = answers
        self.waiting = tuple([seat for seat in seats if seat not in answers])

    @property
    def is_reaction(self) -> bool:
        return self.pass_move is not None

    def is_ended_by(self, move: Move) -> bool:
        """Whether this answer makes any others needless."""
        return self.first_wins and move != self.pass_move

    def answered(self, seat: int, move: Move) -> "Question":
        answers = self.answers | {seat: move}
        return Question(
            self.seats, self.turn, self.pass_move, self.first_wins, self.seconds, answers
        )

    def moves_to_make(self) -> dict[int, Move]:
        """In the order of the seats, and without the passes."""
        given = [(seat, self.answers[seat]) for seat in self.seats if seat in self.answers]
        return {seat: move for seat, move in given if move != self.pass_move}
