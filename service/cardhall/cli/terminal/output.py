"""Printing, and writing files."""

import gzip
import io
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from google.protobuf.message import Message
from rich.cells import cell_len

from cardhall.cli.failures import Failure
from cardhall.match.printable import printable
from cardhall.match.proto_json.messages import message_to_dict


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def as_json(message: Message) -> dict[str, Any]:
    return message_to_dict(
        message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns that are never wrapped or cut, so that ids can be copied and lines grepped."""
    lines = [[printable(str(cell)) for cell in row] for row in (head, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (
            cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
        )
        print("  ".join(cells).rstrip())


def check_writable(path: Path) -> None:
    if path.is_dir():
        raise Failure(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise Failure(f"cannot write {path}: there is no folder {path.parent}")


@contextmanager
def writing(path: Path | None) -> Iterator[IO[str]]:
    """As writing_bytes(), for text."""
    if is_standard_output(path):
        yield sys.stdout
        return
    with writing_bytes(path) as file, io.TextIOWrapper(file, "utf-8", newline="") as text:
        yield text


@contextmanager
def writing_bytes(path: Path | None) -> Iterator[IO[bytes]]:
    """Standard output, or a file that replaces an old one only once it is whole. .gz is gzipped."""
    if path is None or is_standard_output(path):
        yield sys.stdout.buffer
        return
    check_writable(path)
    is_device = path.exists() and not path.is_file()
    partial = path if is_device else path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        with ExitStack() as files:
            file: Any = files.enter_context(partial.open("wb"))
            if path.suffix == ".gz":
                file = files.enter_context(gzip.GzipFile("", "wb", 6, file))
            yield file
        if not is_device:
            partial.replace(path.resolve())
    finally:
        if not is_device:
            partial.unlink(missing_ok=True)


def is_standard_output(path: Path | None) -> bool:
    return path is None or str(path) == "-"
