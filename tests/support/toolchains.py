"""Programs that only some tests need. Without one they are skipped, except in CI."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).resolve().parents[2]

HOW_TO_GET = {
    "curl": "install curl",
    "go": "install Go 1.26 or newer",
    "grpcurl": "install grpcurl, or run `make grpcurl` to build it with Go",
    "node": "install Node 20 or newer, with npm",
    "npm": "install Node 20 or newer, with npm",
}

# Commands that fail on a release that is too old.
_VERSION_CHECKS = {
    "go": ["go", "-C", ROOT / "clients/go", "list", "-m"],
    "node": ["node", "-e", "process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)"],
}


def need(program, how=None):
    """The program's path. `how` says how to get one that is not in HOW_TO_GET."""
    places = os.pathsep.join([os.environ["PATH"], str(ROOT / "build/bin")])
    path = shutil.which(program, path=places)
    if path and _is_new_enough(program):
        return path
    problem = "too old" if path else "missing"
    message = f"{program} is {problem}. To run this test, {how or HOW_TO_GET[program]}."
    if os.environ.get("CI"):
        pytest.fail(message)
    pytest.skip(message)


def _is_new_enough(program):
    check = _VERSION_CHECKS.get(program)
    return not check or subprocess.run(check, capture_output=True).returncode == 0


def run(*command, env=None, **options):
    """What the command prints. It must succeed."""
    env = {**os.environ, **(env or {})}
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=280, env=env, **options
    )
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}\n{done.stderr}"
    return done.stdout


def make(target):
    """Bring a build up to date, one test process at a time."""
    (ROOT / "build").mkdir(exist_ok=True)
    with FileLock(ROOT / "build/make.lock"):
        run("make", "--silent", target, cwd=ROOT, env={"MAKEFLAGS": ""})


def typescript_client():
    """Its folder, with its packages installed and dist/ built."""
    need("node")
    need("npm")
    make("typescript")
    return ROOT / "clients/typescript"


def go_client():
    """Its folder. The example bot is built, as build/bin/go-bot."""
    need("go")
    make("go")
    return ROOT / "clients/go"
