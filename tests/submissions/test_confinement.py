"""What a submission cannot do, whether the organiser is root or not."""

import json
import os
import sys
from pathlib import Path

import pytest

from cardhall.processes.sandbox import Confined, Sandbox, Stopped
from cardhall.processes.submissions.building import builds_folder
from tests.support.toolchains import run

ORDINARY_USER = 61234
EVERYTHING = "file rival write environment port socket_file abstract_socket process"


@pytest.fixture(scope="module", params=["root", "an ordinary user"])
def fared(request, bubblewrap):
    if request.param == "root" and os.getuid():
        pytest.skip("the tests are not run as root")
    become = [ORDINARY_USER] if request.param != "root" and not os.getuid() else []
    return json.loads(run(sys.executable, Path(__file__).with_name("attempts.py"), *become))


def test_it_finds_nothing_of_ours(fared):
    assert fared["looks with no sandbox"] == f"found: {EVERYTHING}\n"
    assert fared["looks in play"] == "found:\n"
    assert fared["looks in a build"] == "failed to build: it exited with status 1: found:\n0\n"
    assert "'run', a link to outside its folder" in fared["link in a build"]


def test_processes_are_limited(fared):
    assert fared["forks"] == "7"


def test_memory_is_limited_over_all_its_processes(fared):
    assert fared["memory"] == fared["memory in children"] == "used more than 32 MB of memory"
    assert fared["uncounted memory"] == "0"


def test_disk_and_output_are_limited(fared):
    assert fared["disk"] == "/tmp False"
    assert "No space left on device" in fared["disk in a build"]
    assert fared["output"] == "printed more than 1 MB"


def test_the_clock_counts_all_its_cpu_time_and_nothing_else(fared):
    burners = "cpu", "cpu in children that nobody waits for", "cpu in orphans"
    assert [fared[name] for name in burners] == ["ran out of CPU time"] * 3
    assert fared["sleep"] == "in time"


def test_it_cannot_think_between_turns(fared):
    assert fared["ponders"] == 0


@pytest.mark.parametrize(("private", "is_seen"), [([], True), (["/", "/usr/share"], False)])
async def test_a_private_folder_among_the_systems_is_hidden(bubblewrap, private, is_seen):
    with builds_folder() as folder:
        async with Confined(Sandbox(private=private), folder, ["ls", "/usr/share"]) as program:
            with pytest.raises(Stopped, match="exited with status 0"):
                await program.run(b"", lambda: False, 5)
    assert bool(program.output) == is_seen
