"""The `cardhall` command of the client package. The full package has these commands and more."""

import os
import sys
from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path

from cardhall.client._bridge import DEFAULT_PATIENCE, run_bridge
from cardhall.client._protos import write_protos


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="cardhall", description="Tools for clients of a Cardhall server.")
    commands = parser.add_subparsers(dest="name", required=True)
    bridge = commands.add_parser("bridge", help="Make a bot of a program that reads lines.")
    bridge.add_argument("command", nargs="+", metavar="-- COMMAND", help="What starts the program.")
    bridge.add_argument("--capacity", type=int, default=1, help="Matches to be dealt at once.")
    bridge.add_argument(
        "--forced-moves",
        action=BooleanOptionalAction,
        help="Skip turns with no choice. On by default with --text.",
    )
    bridge.add_argument(
        "--bot-version", dest="version", default="", help="Its version in a ladder."
    )
    bridge.add_argument("--text", action="store_true", help="Also send each turn as plain text.")
    bridge.add_argument(
        "--descriptions",
        dest="include_descriptions",
        action="store_true",
        help="Describe each view, move and event in terms that suit any game.",
    )
    bridge.add_argument(
        "--patience", type=float, default=DEFAULT_PATIENCE, help="Seconds to wait for an answer."
    )
    protos = commands.add_parser("protos", help="Write out the protocol's .proto files.")
    protos.add_argument("folder", type=Path)
    return parser


def main() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    parser = _parser()
    flags = vars(parser.parse_args())
    if flags.pop("name") == "protos":
        try:
            print(*write_protos(flags["folder"]), sep="\n")
        except OSError as error:
            sys.exit(f"cardhall: cannot write {error.filename}: {error.strerror}")
    elif not (1 <= flags["capacity"] < 2**31 and 0 < flags["patience"] <= 86400):
        parser.error("--capacity must be at least 1, and --patience above 0 and at most a day")
    else:
        run_bridge(**flags)


if __name__ == "__main__":
    main()
