"""The server's clock when the machine's is set forward or back."""

from types import SimpleNamespace

import pytest

from cardhall.client import AsyncClient, Player
from cardhall.service import Server, Settings
from cardhall.service import clock as clock_module
from cardhall.service.clock import SystemClock
from tests.support.clock import START
from tests.support.play import new_match

HOUR = 3_600_000


@pytest.fixture
def machine(monkeypatch):
    """Its two clocks, in milliseconds."""
    clocks = SimpleNamespace(wall=START, monotonic=5000)
    time = SimpleNamespace(
        time_ns=lambda: clocks.wall * 10**6, monotonic_ns=lambda: clocks.monotonic * 10**6
    )
    monkeypatch.setattr(clock_module, "time", time)
    return clocks


def wait(machine, millis):
    machine.wall += millis
    machine.monotonic += millis


def test_it_follows_the_wall_clock_forward(machine):
    clock = SystemClock()
    assert clock.now() == START
    machine.wall += HOUR
    assert clock.now() == START + HOUR


def test_after_a_step_back_it_runs_slow_until_the_wall_clock_has_caught_up(machine):
    clock = SystemClock()
    assert clock.now() == START
    machine.wall -= HOUR
    wait(machine, 2000)
    assert clock.now() == START + 1900
    wait(machine, 20 * HOUR)
    assert clock.now() == machine.wall


@pytest.mark.parametrize("unfinished", [True, False])
async def test_a_restart_keeps_to_the_time_of_unfinished_matches(machine, tmp_path, unfinished):
    settings = Settings(tmp_path / "a.db", port=0)
    async with Server(settings) as server, AsyncClient(server.address) as client:
        if unfinished:
            await new_match(client, seats=[Player(), Player()])
    machine.wall -= HOUR
    async with Server(settings) as server:
        assert server.context.clock.now() == (START if unfinished else START - HOUR)
