"""A Ray cluster as an executor. Nothing else imports Ray."""

import asyncio
import logging
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from time import monotonic
from typing import Any, Final
from urllib.parse import urlsplit

import ray
from ray.exceptions import RayError, RayTaskError, WorkerCrashedError

from cardhall.tournaments.imported_bots import CannotLoad, Sources
from cardhall.tournaments.workers.executors import (
    MOST_DEATHS,
    SLICE_SECONDS,
    WorkFailed,
    workers_keep_dying,
)
from cardhall.tournaments.workers.offline import Job, play_for

_RECOUNT_SECONDS: Final = 5
_CONNECT_SECONDS: Final = 5


class RayCluster:
    """Each batch is a task. A task is a pure function, so Ray may run it again anywhere."""

    def __init__(self) -> None:
        self._task: Any = ray.remote(num_cpus=1, max_retries=MOST_DEATHS - 1)(_play_batch)
        self._counted = monotonic()
        self.cpus = _count_cpus()

    @property
    def width(self) -> int:
        # The batches that wait hide the trip to a worker, and tell an autoscaler to grow.
        return 2 * max(1, self.cpus)

    async def play(self, jobs: Sequence[Job], sources: Sources) -> list[Job]:
        try:
            if monotonic() - self._counted >= _RECOUNT_SECONDS:
                self._counted = monotonic()
                self.cpus = await asyncio.to_thread(_count_cpus)
            played: list[Job] = await self._task.remote(_release(), jobs, sources)
        except WorkerCrashedError:
            raise workers_keep_dying() from None
        except RayTaskError as error:
            raise WorkFailed(f"on a Ray worker, {_last_line(error.cause)}") from None
        except RayError as error:
            raise WorkFailed(f"Ray failed: {_last_line(error)}") from None
        return played


@contextmanager
def ray_cluster(address: str) -> Iterator[RayCluster]:
    """Joins a cluster that is running, and never starts one. Raises WorkFailed."""
    if address != "auto":
        _check_reachable(address)
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError, RayError) as error:
        raise WorkFailed(f"cannot use Ray at {address}: {_last_line(error)}") from None
    try:
        yield RayCluster()
    finally:
        ray.shutdown()


def _play_batch(release: str, jobs: Sequence[Job], sources: Sources) -> list[Job]:
    # The rules are the same in every release, but a built-in bot may play otherwise.
    if release != _release():
        raise CannotLoad(f"Cardhall is {_release()}, and the tournament's is {release}")
    return play_for(SLICE_SECONDS, jobs, sources)


@cache
def _release() -> str:
    return version("cardhall")


def _count_cpus() -> int:
    return int(ray.cluster_resources().get("CPU", 0))


def _check_reachable(address: str) -> None:
    """Ray itself would try for minutes, and fill the terminal."""
    parts = urlsplit(f"//{address}")
    try:
        socket.create_connection((parts.hostname, parts.port or 0), _CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise WorkFailed(f"no answer from Ray at {address} ({error})") from None


def _last_line(error: object) -> str:
    return str(error).strip().rpartition("\n")[2] or type(error).__name__
