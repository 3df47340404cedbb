"""A folder or zip as its author meant it, whatever a laptop or a course system has done to it."""

import io
import os
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Final, NamedTuple

from cardhall.processes.sandbox.bubblewrap import MEGABYTE

Files = dict[str, bytes]  # By path. That of a folder ends in a slash.

MOST_FILES: Final = 10_000
_LONGEST_PATH: Final = 500
_CLUTTER: Final = re.compile(
    r"(^|/)(__MACOSX|__pycache__|\.git|\.?venv|\.DS_Store|Thumbs\.db|desktop\.ini|\._[^/]*)(/|$)"
)
SCRIPTS: Final = ("run", "build")
_ZIP_HAS_UTF_8: Final = 0x800
_ZIP_IS_ENCRYPTED: Final = 0x1


class BrokenSubmission(Exception):
    """What is wrong with it, in words that follow its name."""

    printed = b""  # By its build.


class _Member(NamedTuple):
    path: str
    open: Callable[[], IO[bytes] | None] | None = None  # Of a plain file.
    link: str | None = None


def is_clutter(path: str) -> bool:
    return _CLUTTER.search(path) is not None


def read_submission(path: Path, most_mb: int) -> Files:
    """From the folder that holds `run` or `build`, however deep that is."""
    try:
        if path.is_dir():
            files = _read(_in_folder(path), most_mb)
        elif path.stat().st_size > most_mb * MEGABYTE:
            raise _too_large(most_mb)
        else:
            files = _read(_in_zip(path), most_mb)
        zips = [name for name in files if name.lower().endswith(".zip")]
        if len(zips) == 1 and not _homes(files):  # A course system gives each student a folder.
            files = _read(_in_zip(io.BytesIO(files[zips[0]])), most_mb)
    except OSError as error:
        raise BrokenSubmission(f"cannot be read: {error.strerror or error}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise BrokenSubmission(f"is not a sound zip file ({error})") from None
    home = _home(files)
    inside = {name.removeprefix(home): it for name, it in files.items() if name.startswith(home)}
    return {name: _as_for_linux(name, data) for name, data in inside.items() if name}


def read_build(archive: bytes, most_mb: int) -> Files:
    """What a build has left. The build could have written this tar file itself."""
    try:
        with tarfile.open(fileobj=io.BytesIO(archive), mode="r:") as tar:
            return _read(_in_tar(tar), most_mb)
    except (tarfile.TarError, ValueError, RecursionError):
        raise BrokenSubmission("failed to build: what it made cannot be read") from None


def _read(members: Iterable[_Member], most_mb: int) -> Files:
    files, links, room = Files(), dict[str, str](), most_mb * MEGABYTE
    for count, member in enumerate(members):
        name = _inside(member.path, f"holds {member.path!r:.80}, which is outside its folder")
        if count >= MOST_FILES:
            raise BrokenSubmission(f"holds more than {MOST_FILES:,} files")
        if name == "." or is_clutter(name):
            continue
        if member.link is not None:
            target = posixpath.join(posixpath.dirname(name), member.link)
            links[name] = _inside(target, f"holds {name!r:.80}, a link to outside its folder")
        elif member.open and (file := member.open()):
            with file:
                files[name] = file.read(room + 1)
            if (room := room - len(files[name])) < 0:
                raise _too_large(most_mb)
        else:
            files[f"{name}/"] = b""
    # As copies, so that nothing which is written out can lead anywhere else.
    files |= {name: files[target] for name, target in links.items() if target in files}
    if sum(map(len, files.values())) > most_mb * MEGABYTE:
        raise _too_large(most_mb)
    return files


def _inside(path: str, otherwise: str) -> str:
    name = posixpath.normpath(path)
    if re.match(r"/|[A-Za-z]:/|\.\.(/|$)", name):
        raise BrokenSubmission(otherwise)
    if len(name) > _LONGEST_PATH:
        raise BrokenSubmission(f"holds a path of more than {_LONGEST_PATH} characters")
    return name


def _too_large(most_mb: int) -> BrokenSubmission:
    return BrokenSubmission(f"holds more than {most_mb} MB")


def _in_folder(folder: Path, prefix: str = "") -> Iterator[_Member]:
    for path in sorted(folder.iterdir()):
        name = prefix + path.name
        if path.is_symlink():
            yield _Member(name, link=str(path.readlink()))
        elif path.is_file():
            yield _Member(name, partial(io.FileIO, path))
        elif path.is_dir() and not is_clutter(name):
            yield _Member(name)
            yield from _in_folder(path, f"{name}/")


def _in_zip(source: Path | IO[bytes]) -> Iterator[_Member]:
    with zipfile.ZipFile(source) as archive:
        for info in archive.infolist():
            name = info.filename.replace("\\", "/")
            if not info.flag_bits & _ZIP_HAS_UTF_8:  # macOS writes UTF-8 without saying so.
                name = os.fsdecode(name.encode("cp437"))
            if info.flag_bits & _ZIP_IS_ENCRYPTED:
                raise BrokenSubmission("needs a password")
            # Python unpacks the other kinds with no bound on memory.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise BrokenSubmission("is compressed in an unusual way; zip it with Deflate")
            if name.endswith("/"):
                yield _Member(name)
            elif stat.S_ISLNK(info.external_attr >> 16):
                with archive.open(info) as link:
                    yield _Member(name, link=os.fsdecode(link.read(_LONGEST_PATH)))
            else:
                yield _Member(name, partial(archive.open, info))


def _in_tar(tar: tarfile.TarFile) -> Iterator[_Member]:
    for info in tar:
        if info.issym():
            yield _Member(info.name, link=info.linkname)
        elif info.isfile() or info.isdir():
            yield _Member(info.name, partial(tar.extractfile, info))


def _homes(files: Files) -> list[str]:
    """The least deep of the folders that hold a script."""
    found = {
        name.removesuffix(script)
        for name in files
        if (script := posixpath.basename(name)) in SCRIPTS
    }
    depth = min((it.count("/") for it in found), default=0)
    return sorted(it for it in found if it.count("/") == depth)


def _home(files: Files) -> str:
    homes = _homes(files)
    if len(homes) > 1:
        raise BrokenSubmission(f"holds two bots, in {homes[0]!r:.40} and {homes[1]!r:.40}")
    if not homes:
        raise no_run_script(files)
    return homes[0]


def no_run_script(files: Files) -> BrokenSubmission:
    near = [name for name in files if re.search(r"(?i)(^|/)run(\.\w+)*$", name)]
    advice = f"; rename {near[0]!r:.60}" if near else ""
    return BrokenSubmission(f"has no script named run{advice}")


def _as_for_linux(name: str, data: bytes) -> bytes:
    """Only scripts are changed, since any other file may be data."""
    if name in SCRIPTS and data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise BrokenSubmission(f"has its {name} script in UTF-16; save it as UTF-8")
    text = data.removeprefix(b"\xef\xbb\xbf")
    is_script = name in SCRIPTS or name.endswith(".sh") or text.startswith(b"#!")
    return re.sub(rb"\r+\n?", b"\n", text) if is_script and b"\0" not in text else data
