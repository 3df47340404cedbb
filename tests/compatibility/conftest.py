import io
import subprocess
import tarfile

import pytest

from tests.support.toolchains import ROOT, need, skip_unless_in_ci

RELEASED_FILES = ["README.md", "docs", "examples", "clients/python"]


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """A folder with the last release's docs, examples and Python client."""
    commit = (ROOT / ".ci/last-release").read_text().splitlines()[-1]
    command = [need("git", "install git"), "-C", ROOT, "archive", commit, *RELEASED_FILES]
    archived = subprocess.run(command, capture_output=True)
    if archived.returncode:
        skip_unless_in_ci(f"This copy lacks the commit {commit}. Try `git fetch --unshallow`.")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archived.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return folder
