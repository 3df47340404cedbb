"""cardhall protos"""

from pathlib import Path
from typing import Annotated

import typer

from cardhall.client._protos import write_protos


def command(folder: Annotated[Path, typer.Argument(help="Where to put cardhall/v1/.")]) -> None:
    print(*write_protos(folder), sep="\n")
