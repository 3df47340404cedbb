"""Each client, installed outside the checkout as its README says. These need the network."""

import re
import shutil
import sys
import tomllib
from pathlib import Path

from cardhall import v1
from cardhall.client import Player
from tests.clients.examples import java_bot
from tests.support.toolchains import (
    ROOT,
    cargo,
    go_client,
    java_client,
    maven,
    run,
    rust_client,
    typescript_client,
)

TOOLS = Path(sys.executable).parent


def assert_plays(server, *command, cwd):
    printed = run(*command, cwd=cwd, env={"CARDHALL_SERVER": server.address})
    match_id, rank = re.fullmatch(r"Match (\w+): my bot ranked (\d) of 3\.\n", printed).groups()
    with server.connect() as client:
        assert client.get_match(match_id).outcome.ranks[0] == int(rank)


def assert_plays_a_seat(server, *command, cwd):
    with server.connect() as client:
        seat = client.create_match(
            "joker-poker", [Player(), "greedy"], options={"max_rolls": 4}
        ).seats[0]
        run(
            *command, cwd=cwd, env={"CARDHALL_SERVER": server.address, "CARDHALL_TOKEN": seat.token}
        )
        assert client.get_match(seat).status == v1.MATCH_STATUS_FINISHED


def test_the_maven_artifact_in_a_new_project(server_process, tmp_path):
    example, project = java_client() / "examples/bot", tmp_path / "mybot"
    shutil.copytree(example, project, ignore=shutil.ignore_patterns("target"))
    maven("compile", "dependency:copy-dependencies", cwd=project)
    assert_plays_a_seat(server_process, *java_bot(project), cwd=project)


def test_the_crate_in_a_new_project(server_process, tmp_path):
    folder, project = rust_client(), tmp_path / "mybot"
    cargo("new", "--vcs=none", project, cwd=tmp_path)
    # With the client's own versions and profile, its dependencies need not be compiled again.
    shutil.copy(folder / "Cargo.lock", project)
    cargo("add", "cardhall", "--path", folder, cwd=project)
    cargo("add", "rand@0.9", "tokio", "--features", "tokio/macros,tokio/rt", cwd=project)
    shutil.copy(folder / "examples/bot.rs", project / "src/main.rs")
    profile = {"CARGO_PROFILE_DEV_DEBUG": "false", "CARGO_INCREMENTAL": "0"}
    cargo("build", cwd=project, env=profile)
    assert_plays_a_seat(server_process, ROOT / "build/rust/debug/mybot", cwd=project)


def test_the_npm_tarball_in_a_new_project(server_process, tmp_path):
    folder, project = typescript_client(), tmp_path / "project"
    project.mkdir()
    # It is built already, and building it again would disturb the tests that are running it.
    tarball = run("npm", "pack", "--silent", "--ignore-scripts", folder, cwd=project).strip()
    run("npm", "init", "--yes", cwd=project)
    run("npm", "install", "--no-audit", "--prefer-offline", tarball, "@types/node@20", cwd=project)
    shutil.copy(folder / "examples/bot.mts", project)
    tsc = folder / "node_modules/.bin/tsc"
    run(tsc, "--strict", "--module", "nodenext", "--types", "node", "bot.mts", cwd=project)
    assert_plays(server_process, "node", "bot.mjs", cwd=project)


def test_the_go_module_from_a_new_module(server_process, tmp_path):
    folder = go_client()
    shutil.copy(folder / "examples/match/main.go", tmp_path)
    run("go", "mod", "init", "mybot", cwd=tmp_path)
    run("go", "mod", "edit", "-replace", f"cardhall.example/cardhall={folder}", cwd=tmp_path)
    run("go", "mod", "tidy", cwd=tmp_path)
    assert_plays(server_process, "go", "run", ".", cwd=tmp_path)


def test_the_python_package_with_its_lowest_dependencies(server_process, tmp_path):
    folder, uv, python = ROOT / "clients/python", TOOLS / "uv", tmp_path / "env/bin/python"
    needs = tomllib.loads((folder / "pyproject.toml").read_text())["project"]["dependencies"]
    lowest = [need.replace(">=", "==") for need in needs]
    run(uv, "build", "--out-dir", tmp_path / "dist", folder)
    run(uv, "venv", "--python", sys.executable, tmp_path / "env")
    run(uv, "pip", "install", "--python", python, *tmp_path.glob("dist/*.whl"), *lowest)
    (installed,) = tmp_path.glob("env/lib/*/site-packages/cardhall")
    assert {package.name for package in installed.iterdir()} == {"client", "v1"}
    shutil.copy(folder / "examples/bot.py", tmp_path)
    assert_plays(server_process, python, "bot.py", cwd=tmp_path)

    command = python.with_name("cardhall")
    bridge = command, "bridge", "--", "sh", "-c", "while read -r turn; do echo 0; done"
    assert_plays_a_seat(server_process, *bridge, cwd=tmp_path)
    assert len(run(command, "protos", tmp_path).splitlines()) == len(
        list(ROOT.glob("proto/**/*.proto"))
    )
