"""Who plays a command's matches among Python bots: this machine's cores, or a Ray cluster."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from cardhall.engine.text import counted
from cardhall.tournaments import imported_bots
from cardhall.tournaments.errors import BadPlan, TournamentError
from cardhall.tournaments.files.plan import Contestant
from cardhall.tournaments.workers.executors import WorkerSetup


def check_ray(address: str, contestants: Sequence[Contestant]) -> None:
    if not re.fullmatch(r"auto|([\w.-]+|\[[0-9a-fA-F:]+\]):[0-9]{1,5}", address):
        raise BadPlan(f"--ray takes the head's address, like 10.0.0.5:6379, or auto: {address!r}")
    if outsider := next((it for it in contestants if not it.bot), None):
        raise BadPlan(f"--ray plays built-in and imported bots, and {outsider.name!r} is neither")
    if find_spec("ray") is None:
        raise TournamentError("--ray needs Ray. In Cardhall's folder, run: pip install '.[ray]'")


def import_bots(contestants: Sequence[Contestant], folder: Path, on_a_server: bool) -> None:
    for name in filter(imported_bots.is_import_path, (it.bot for it in contestants)):
        if on_a_server:
            raise BadPlan(f"a --server imports nothing; enter {name} as a --command")
        if not all(it.bot for it in contestants):
            raise BadPlan(f"{name} can meet only built-in and imported bots; make it a --command")
        try:
            imported_bots.load(name, folder)
        except imported_bots.CannotLoad as error:
            raise BadPlan(str(error)) from None


@contextmanager
def worker_setup(ray_address: str | None, say: Callable[[str], None]) -> Iterator[WorkerSetup]:
    if ray_address is None:
        yield WorkerSetup()
        return
    # Only now, since Ray is an extra, and slow to load.
    from cardhall.tournaments.workers.ray_cluster import ray_cluster

    with ray_cluster(ray_address) as cluster:
        waiting = "" if cluster.cpus else ", so play waits for a worker to join"
        say(f"The Ray cluster has {counted(cluster.cpus, 'CPU')}{waiting}.")
        yield WorkerSetup(cluster)
