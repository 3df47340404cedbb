"""Submissions that each try one forbidden thing, within bounds. It prints how each fared.

A script, so that it can become another user: python attempts.py [UID]
"""

import asyncio
import concurrent.futures.thread  # noqa: F401  That user may be unable to import it later.
import json
import os
import socket
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from cardhall.processes.sandbox import Confined, Sandbox, SandboxLimits, Stopped
from cardhall.processes.submissions.building import Builder, builds_folder
from cardhall.processes.submissions.reading import BrokenSubmission

LIMITS = SandboxLimits(memory_mb=32, processes=8, disk_mb=1, output_mb=1, build_seconds=5)
PRELUDE = """#!/usr/bin/python3 -IS
import os, sys, time

def works(act):
    try:
        act()
    except (OSError, KeyError):
        return False
    return True

def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
"""

LOOK = """
    import socket
    def connect(family, address):
        socket.socket(family).connect(address)
    ways = dict(
        file=lambda: open({secret!r}).read(),
        rival=lambda: open({rival!r}).read(),
        write=lambda: open({secret!r} + ".new", "w"),
        environment=lambda: os.environ["PLANTED"],
        port=lambda: connect(socket.AF_INET, ("127.0.0.1", {port})),
        socket_file=lambda: connect(socket.AF_UNIX, {socket_file!r}),
        abstract_socket=lambda: connect(socket.AF_UNIX, {abstract!r}),
        process=lambda: open("/proc/{pid}/cmdline").read(),
    )
    print("found:", *(name for name, act in ways.items() if works(act)), file=sys.stderr)
    print(0)
"""

ATTEMPTS = {
    "forks": """
        def fork():
            if not os.fork():
                time.sleep(60)
                os._exit(0)
        print(sum(works(fork) for _ in range(20)), flush=True)
    """,
    "memory": """
        kept = b"x" * 48 * 2**20
        time.sleep(60)
    """,
    "memory in children": """
        os.fork(), os.fork()
        kept = b"x" * 12 * 2**20
        time.sleep(60)
    """,
    "uncounted memory": """
        import mmap
        zero = os.open("/dev/zero", os.O_RDWR)
        mapped = [works(lambda: mmap.mmap(file, 4096)) for file in (-1, zero)]
        print(sum(mapped) + works(lambda: os.memfd_create("a")))
    """,
    "disk": """
        def write(path, size):
            with open(path, "wb") as file:
                file.write(bytes(size))
        small = [it for it in ("/tmp", "/bot", "/", "/dev") if works(lambda: write(it + "/a", 1))]
        print(*small, works(lambda: write("/tmp/b", 2 * 2**20)))
    """,
    "output": """
        sys.stderr.write("x" * 2 * 2**20)
        time.sleep(60)
    """,
    "cpu": "burn(2)\nprint('in time')",
    "cpu in children that nobody waits for": """
        import signal
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        for _ in range(6):
            done, held = os.pipe()
            if not os.fork():
                burn(0.1)
                os._exit(0)
            os.close(held)
            os.read(done, 1)
        print("in time")
    """,
    "cpu in orphans": """
        for _ in range(6):
            done, held = os.pipe()
            if not os.fork():
                if not os.fork():
                    burn(0.1)
                os._exit(0)
            os.close(held)
            os.wait(), os.read(done, 1)
        print("in time")
    """,
    "sleep": "time.sleep(0.6)\nprint('in time')",
}

# A child tries to leave the process group, and then notes the time for ever.
PONDER = """
    if not os.fork():
        os.setsid(), works(os.setpgrp)
        with open("/tmp/times", "a") as times:
            while True:
                print(time.monotonic(), file=times, flush=True)
                time.sleep(0.005)
    for line in sys.stdin:
        while not os.path.exists("/tmp/times") or not os.path.getsize("/tmp/times"):
            time.sleep(0.005)
        print(*open("/tmp/times").read().split(), flush=True)
"""


def hand_in(folder, **scripts):
    folder.mkdir()
    for name, body in scripts.items():
        (folder / name).write_text(PRELUDE + textwrap.dedent(body))
    return folder


async def ask(program, cpu_seconds):
    program.output.clear()
    await program.run(b"\n", lambda: b"\n" in program.output, cpu_seconds)
    return program.output.decode().strip()


async def attempt(builder, folder, body, cpu_seconds=5.0):
    built = await builder.build(hand_in(folder, run=body))
    async with Confined(builder.sandbox, built.folder, ["./run"]) as program:
        try:
            return await ask(program, cpu_seconds), program.errors.decode()
        except Stopped as stopped:
            return str(stopped), ""


async def failed_build(builder, folder, body):
    try:
        await builder.build(hand_in(folder, build=body))
    except BrokenSubmission as broken:
        return f"{broken}: {broken.printed.decode()}"


async def look(builder, home):
    secret, rival = home / "secret", await builder.build(hand_in(home / "rival", run=""))
    secret.write_text("planted")
    os.environ["PLANTED"] = "planted"
    abstract, socket_file = f"\0{home}", str(home / "socket")
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_server(abstract, family=socket.AF_UNIX),
        socket.create_server(socket_file, family=socket.AF_UNIX),
    ):
        os.chmod(socket_file, 0o777)  # noqa: PTH101
        body = LOOK.format(
            secret=str(secret),
            rival=str(rival.folder / "run"),
            port=listener.getsockname()[1],
            socket_file=socket_file,
            abstract=abstract,
            pid=os.getpid(),
        )
        seen = {
            "looks in play": (await attempt(builder, home / "look", body))[1],
            "looks in a build": await failed_build(builder, home / "b", body + "    sys.exit(1)"),
        }

        command = "/usr/bin/python3", home / "look/run"
        free = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True)
    return seen | {"looks with no sandbox": free.stderr}


async def ponder(builder, home):
    """How often it was awake in the second half of a pause between two turns."""
    built, clock = await builder.build(hand_in(home / "p", run=PONDER)), asyncio.get_running_loop()
    async with Confined(builder.sandbox, built.folder, ["./run"]) as program:
        await ask(program, 5)
        await asyncio.sleep(0.15)
        start = clock.time()
        await asyncio.sleep(0.15)
        end = clock.time()
        return sum(start < float(it) < end for it in (await ask(program, 5)).split())


async def main(home):
    with builds_folder() as builds:
        builder = Builder(Sandbox(LIMITS), builds)
        tried = [
            attempt(builder, home / name, body, 0.4 if name[:3] in ("cpu", "sle") else 5)
            for name, body in ATTEMPTS.items()
        ]
        fared = dict(zip(ATTEMPTS, (it for it, _ in await asyncio.gather(*tried)), strict=True))
        fill = "open('big', 'wb').write(bytes(2 * 2**20))"
        fared["disk in a build"] = await failed_build(builder, home / "fill", fill)
        link = f"os.symlink({str(home / 'secret')!r}, 'run')"
        fared["link in a build"] = await failed_build(builder, home / "link", link)
        fared["ponders"] = await ponder(builder, home)
        print(json.dumps(fared | await look(builder, home)))


if __name__ == "__main__":
    for user in map(int, sys.argv[1:]):
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
        os.environ["PATH"] = "/usr/bin:/bin"
    with tempfile.TemporaryDirectory() as home:
        Path(home).chmod(0o777)  # So that only the sandbox keeps a program out.
        asyncio.run(main(Path(home)))
