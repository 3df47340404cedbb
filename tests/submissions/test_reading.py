"""Submissions as laptops and course systems deliver them."""

import io
import os
import stat
import zipfile

import pytest

from cardhall.processes.sandbox import SandboxLimits
from cardhall.processes.submissions.building import version_of
from cardhall.processes.submissions.reading import BrokenSubmission, read_submission
from cardhall.processes.submissions.seat import CpuClock
from cardhall.tournaments.files.submissions import Submissions

CLEAN = {"run": b"#!/bin/sh\nexec ./bot\n", "data/table": b"1\r\n2\r\n"}
CLUTTER = {"__MACOSX/._run": b"\0", ".DS_Store": b"\0", ".git/hooks/run": b"", "._run": b""}


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def within(folder, files):
    return {folder + name: data for name, data in files.items()}


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.fixture
def read(tmp_path):
    """The files of a zip's bytes, or of a folder with these files."""

    def read(given):
        path = tmp_path / "ada"
        if isinstance(given, bytes):
            path.write_bytes(given)
        for name, data in given.items() if isinstance(given, dict) else ():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(data)
        return {name: it for name, it in read_submission(path, 1).items() if name[-1] != "/"}

    return read


@pytest.mark.parametrize("deliver", [dict, zipped])
@pytest.mark.parametrize(
    "files",
    [
        CLEAN,
        CLEAN | CLUTTER,
        CLEAN | {"run": b"\xef\xbb\xbf#!/bin/sh\r\nexec ./bot\r\n"},
        within("my bot/", CLEAN) | CLUTTER,
        within("a/b/", CLEAN) | {"a/report.pdf": b"%PDF"},
        {"bot.ZIP": zipped(within("bot/", CLEAN)), "comments.txt": b""},
    ],
)
def test_each_delivery_reads_as_the_clean_one(read, deliver, files):
    assert read(deliver(files)) == CLEAN


def test_a_zip_may_have_the_names_that_windows_and_macos_write(read):
    files = {"bot\\run": b"", "bot\\data\\caf__": b"x"}
    assert read(zipped(files).replace(b"caf__", "café".encode())) == {"run": b"", "data/café": b"x"}


def test_a_link_within_it_becomes_a_copy(read):
    assert read(zipped({link("run"): "src/bot", "src/bot": b"x"})) == {"run": b"x", "src/bot": b"x"}


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        (zipped(CLEAN | {"../rival/run": b""}), "holds '../rival/run', which is outside"),
        (zipped(CLEAN | {"a\\..\\..\\b": b""}), "which is outside its folder"),
        (zipped(CLEAN | {"/tmp/a": b""}), "which is outside its folder"),
        (zipped(CLEAN | {link("db"): "../../tournament.db"}), "'db', a link to outside"),
        (zipped(CLEAN | {"a": bytes(2**19), "b": bytes(2**19)}), "holds more than 1 MB"),
        (zipped({"run": bytes(2**19), link("a"): "run", link("b"): "run"}), "more than 1 MB"),
        (zipped({"inner.zip": zipped({"run": bytes(2**21)})}), "holds more than 1 MB"),
        (zipped({f"{n:x}": b"" for n in range(10_001)}), "holds more than 10,000 files"),
        (zipped(CLEAN, zipfile.ZIP_BZIP2), "zip it with Deflate"),
        (zipped(CLEAN)[:-30], "is not a sound zip file"),
        (b"", "is not a sound zip file"),
        ({"bot/run.sh": b""}, "has no script named run; rename 'bot/run.sh'"),
        ({"a/run": b"", "b/run": b""}, "holds two bots, in 'a/' and 'b/'"),
        ({"run": "#!/bin/sh".encode("utf-16")}, "has its run script in UTF-16"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_broken_one_is_refused_with_its_reason(read, given, reason):
    with pytest.raises(BrokenSubmission) as broken:
        read(given)
    assert reason in str(broken.value)


def test_a_folders_link_is_not_followed_and_its_pipe_is_not_read(tmp_path):
    (tmp_path / "secret").write_text("planted")
    (ada := tmp_path / "ada").mkdir()
    (ada / "run").touch()
    os.mkfifo(ada / "pipe")
    assert read_submission(ada, 1) == {"run": b""}
    (ada / "notes").symlink_to(tmp_path / "secret")
    with pytest.raises(BrokenSubmission, match="'notes', a link to outside its folder"):
        read_submission(ada, 1)


def test_a_version_follows_the_files_and_not_their_wrapping():
    assert version_of(CLEAN) == version_of({"data/": b""} | CLEAN) != version_of(CLEAN | {"a": b""})


def test_each_folder_and_zip_has_a_name_of_its_own(tmp_path):
    for name in ("ada", "greedy", "Zoe\u0308", "__MACOSX", ".git"):
        (tmp_path / name).mkdir()
    for name in ("ada.zip", "Bob.ZIP", "._Bob.ZIP", "grades.csv"):
        (tmp_path / name).touch()
    found = Submissions(str(tmp_path), CpuClock(1, 0), SandboxLimits(), ["greedy"])
    assert list(found.by_name()) == ["Bob", "Zoë", "ada", "ada (2)", "greedy (2)"]
    assert found.left_out() == [tmp_path / "grades.csv"]
