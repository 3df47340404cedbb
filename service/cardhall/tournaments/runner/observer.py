"""How a run tells its caller what is happening."""

from collections.abc import Set

from cardhall import v1


class Observer:
    """Hears of a run's progress. This one ignores it all: override what you want.

    class Printer(Observer):
        def say(self, line):
            print(line)
    """

    def say(self, line: str) -> None:
        """A sentence for the organiser. It may hold entrants' names exactly as they were given."""

    def show(self, tournament: v1.Tournament, remote_entrants: Set[int]) -> None:
        """The latest standings, several times a second, and who connects by themselves."""
