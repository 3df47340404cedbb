"""A real Ray cluster of one machine that keeps to loopback. Run as a program, it is the head."""

import os
import secrets
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import find_spec
from tempfile import TemporaryDirectory

import pytest

# For every process that joins.
ENVIRONMENT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On Linux too, this keeps Ray to loopback.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
}


@contextmanager
def ray_head():
    """Its address."""
    if find_spec("ray") is None:
        pytest.skip("Ray has no wheel for this Python.")
    # Not in pytest's folder, whose path is too long for Ray's sockets.
    with TemporaryDirectory(prefix="ray") as folder:
        command = [sys.executable, "-P", __file__, folder]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env=os.environ | ENVIRONMENT, cwd=folder, **pipes) as head:
            address = head.stdout.readline().strip()
            assert address.startswith("127.0.0.1:"), address
            yield address


def _serve(folder):
    """Until standard input closes, so the cluster cannot outlive the tests."""
    from unittest.mock import patch

    import ray
    from ray._private.node import Node

    # Even with no dashboard and no statistics, that process asks cloud metadata addresses where
    # it is. Tasks do not need it.
    with patch.object(Node, "start_api_server"):
        context = ray.init(
            "local",
            num_cpus=2,
            num_gpus=0,
            resources={"TPU": 0},  # Finding one would also lead to those addresses.
            object_store_memory=80 * 2**20,
            include_dashboard=False,
            log_to_driver=False,
            _temp_dir=folder,
        )
    print(context.address_info["gcs_address"], flush=True)
    sys.stdin.read()
    ray.shutdown()


if __name__ == "__main__":
    _serve(sys.argv[1])
