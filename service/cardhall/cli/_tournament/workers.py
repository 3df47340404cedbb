"""Who plays a command's matches among Python bots: this machine's cores, or a Ray cluster."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from cardhall.arena.files.plan import Contestant
from cardhall.arena.play import imported
from cardhall.arena.play.workforce import Contract, WorkFailed
from cardhall.cli._failures import Failure, WrongUse
from cardhall.cli._output import note
from cardhall.engine.text import counted


def check_ray(address: str, contestants: Sequence[Contestant]) -> None:
    if not re.fullmatch(r"auto|([\w.-]+|\[[0-9a-fA-F:]+\]):[0-9]{1,5}", address):
        raise WrongUse(f"--ray takes the head's address, like 10.0.0.5:6379, or auto: {address!r}")
    if outsider := next((it for it in contestants if not it.bot), None):
        raise WrongUse(f"--ray plays built-in and imported bots, and {outsider.name!r} is neither")
    if find_spec("ray") is None:
        raise Failure("--ray needs Ray. In Cardhall's folder, run: pip install '.[ray]'")


def import_bots(contestants: Sequence[Contestant], folder: Path, on_a_server: bool) -> None:
    for name in filter(imported.is_import_path, (it.bot for it in contestants)):
        if on_a_server:
            raise WrongUse(f"a --server imports nothing; enter {name} as a --command")
        if not all(it.bot for it in contestants):
            raise WrongUse(f"{name} can meet only built-in and imported bots; make it a --command")
        try:
            imported.load(name, folder)
        except imported.CannotLoad as error:
            raise WrongUse(str(error)) from None


@contextmanager
def hired(ray_address: str | None) -> Iterator[Contract]:
    try:
        if ray_address is None:
            yield Contract()
            return
        # Only now, since Ray is an extra, and slow to load.
        from cardhall.arena.play.ray_cluster import ray_cluster

        with ray_cluster(ray_address) as cluster:
            waiting = "" if cluster.cpus else ", so play waits for a worker to join"
            note(f"The Ray cluster has {counted(cluster.cpus, 'CPU')}{waiting}.")
            yield Contract(cluster)
    except WorkFailed as error:
        raise Failure(str(error)) from None
