"""Programs that only some tests need. Without one they are skipped, except in CI."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).resolve().parents[2]
HEARTS = str(ROOT / "examples/games/example_games/hearts.py")  # A plug-in game, to load.

QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"  # Short runs take half the CPU.

HOW_TO_GET = {
    "cargo": "install Rust 1.88 or newer",
    "curl": "install curl",
    "go": "install Go 1.26 or newer",
    "grpcurl": "install grpcurl, or run `make grpcurl` to build it with Go",
    "mvn": "install Maven, and a JDK of 17 or newer",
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
    path = _find(program)
    if path and _is_new_enough(program):
        return path
    problem = "too old" if path else "missing"
    return skip_unless_in_ci(
        f"{program} is {problem}. To run this test, {how or HOW_TO_GET[program]}."
    )


def skip_unless_in_ci(message):
    if os.environ.get("CI"):
        pytest.fail(message)
    pytest.skip(message)


def _find(program):
    return shutil.which(
        program, path=os.pathsep.join([os.environ["PATH"], str(ROOT / "build/bin")])
    )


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


def java_client():
    """Its folder. It is installed in the local Maven repository, and its example bot is built."""
    need("mvn")
    make("java")
    return ROOT / "clients/java"


def maven(*arguments, cwd, env=None):
    return run(
        "mvn", "--batch-mode", *arguments, cwd=cwd, env={"MAVEN_OPTS": QUICK_JVM, **(env or {})}
    )


def rust_client():
    """Its folder. The example bot is built, as build/rust/debug/examples/bot."""
    need("cargo")
    make("rust")
    return ROOT / "clients/rust"


def cargo(*arguments, cwd, env=None):
    """Every project shares one build folder, so the dependencies are compiled once."""
    return run(
        "cargo",
        *arguments,
        cwd=cwd,
        env={"CARGO_TARGET_DIR": str(ROOT / "build/rust"), **(env or {})},
    )
