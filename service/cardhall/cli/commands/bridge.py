"""cardhall bridge"""

from typing import Annotated

import typer

from cardhall.client._bridge import DEFAULT_PATIENCE, run_bridge


def command(
    program: Annotated[
        list[str], typer.Argument(metavar="-- COMMAND...", help="What starts the program.")
    ],
    capacity: Annotated[
        int,
        typer.Option(min=1, max=2**31 - 1, help="In a tournament, matches to be dealt at once."),
    ] = 1,
    forced_moves: Annotated[
        bool | None, typer.Option(help="Skip turns with no choice. On by default with --text.")
    ] = None,
    bot_version: Annotated[str, typer.Option(help="In a ladder, the version to be rated as.")] = "",
    text: Annotated[
        bool, typer.Option("--text", help="Also send each turn as plain text.")
    ] = False,
    descriptions: Annotated[
        bool,
        typer.Option(
            "--descriptions", help="Describe each view, move and event in terms that suit any game."
        ),
    ] = False,
    patience: Annotated[
        float, typer.Option(min=0.001, max=86400, help="Seconds to wait for an answer.")
    ] = DEFAULT_PATIENCE,
) -> None:
    """Make a bot of a program that reads a line of JSON for each turn and prints its move.

    It plays the seat or tournament that CARDHALL_TOKEN is for, on the server at CARDHALL_SERVER.
    """
    run_bridge(
        program,
        capacity=capacity,
        forced_moves=forced_moves,
        version=bot_version,
        text=text,
        include_descriptions=descriptions,
        patience=patience,
    )
