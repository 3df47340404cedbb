"""Sharing the worker processes between callers, and stopping work that nobody waits for."""

import asyncio
import os
import socket
from concurrent.futures import BrokenExecutor

import pytest

from cardhall.workers.fair_slots import FairSlots
from cardhall.workers.pool import WorkerPool


async def test_a_pool_has_a_worker_for_each_core_that_it_may_use(monkeypatch):
    allowed = range(os.cpu_count() + 3)  # noqa: TID251
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(allowed), raising=False)
    pool = WorkerPool()
    asked = [asyncio.create_task(pool.reserve("a", "")) for _ in range(2 * len(allowed))]
    await asyncio.sleep(0)
    assert sum(task.done() for task in asked) == len(allowed)
    for task in asked:
        task.cancel()


class Jobs:
    """Jobs that hold a slot until the test finishes them."""

    def __init__(self, slots):
        self.slots, self.started, self.tasks, self._done = slots, [], {}, {}

    async def add(self, *names):
        """A name is a caller, a kind and a number, such as "aX1"."""
        for name in names:
            self._done[name] = asyncio.Event()
            self.tasks[name] = asyncio.create_task(self._run(name))
        await self._settle()

    async def finish(self, *names):
        for name in names:
            self._done[name].set()
            await self._settle()

    async def _run(self, name):
        with await self.slots.take(name[0], name[1]):
            self.started.append(name)
            await self._done[name].wait()

    async def _settle(self):
        for _ in range(3):
            await asyncio.sleep(0)


async def test_callers_take_turns_however_much_each_has_queued():
    jobs = Jobs(FairSlots(1))
    await jobs.add("aX1", "aX2", "aX3", "aX4", "bX1", "bX2", "cX1")
    for index in range(7):
        await jobs.finish(jobs.started[index])
    assert jobs.started == ["aX1", "aX2", "bX1", "cX1", "aX3", "bX2", "aX4"]


async def test_a_free_slot_goes_to_the_caller_and_the_kind_that_hold_fewest():
    jobs = Jobs(FairSlots(3))
    await jobs.add("aX1", "aX2", "aX3", "aX4", "aY1", "bX1")
    await jobs.finish("aX1", "aX2")
    assert jobs.started[3:] == ["bX1", "aY1"]


async def test_other_work_takes_a_spare_slot_at_once_but_one_caller_cannot_take_them_all():
    jobs = Jobs(FairSlots(2, spare=3))
    await jobs.add("aX1", "aX2", "aX3", "aY1", "aZ1", "bX1", "bX2", "cX1", "dX1")
    assert jobs.started == ["aX1", "aX2", "aY1", "bX1", "cX1"]


@pytest.mark.parametrize("already_granted", [False, True])
async def test_a_cancelled_waiter_gives_up_its_turn(already_granted):
    slots = FairSlots(1)
    jobs = Jobs(slots)
    with await slots.take("a"):
        await jobs.add("bX1", "cX1")
        if not already_granted:
            jobs.tasks["bX1"].cancel()
    jobs.tasks["bX1"].cancel()
    await jobs.finish("cX1")
    assert jobs.started == ["cX1"]


def stay_connected(port):
    """Runs until its process ends, which closes the connection."""
    socket.create_connection(("127.0.0.1", port)).recv(1)


@pytest.mark.slow
async def test_cancelled_work_is_stopped_and_other_work_goes_on_meanwhile():
    connected, pool = asyncio.Future(), WorkerPool(cores=1)
    async with await asyncio.start_server(
        lambda *ends: connected.set_result(ends), "127.0.0.1"
    ) as listener:
        port = listener.sockets[0].getsockname()[1]
        endless = asyncio.create_task(pool.run(stay_connected, port, caller="a", kind="upload"))
        reader, writer = await connected
        other_worker = await pool.run(os.getpid, caller="b")
        endless.cancel()
        assert await reader.read() == b""
        writer.close()
    assert await pool.run(os.getpid, caller="a", kind="upload") == other_worker
    with pytest.raises(BrokenExecutor):
        await pool.run(os._exit, 1)
    assert await pool.run(abs, -3) == 3
    await pool.close()
