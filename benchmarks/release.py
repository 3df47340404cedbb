"""The last release, built and installed under build/, to measure today's code against."""

import json
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Final

ROOT: Final = Path(__file__).parent.parent


@cache
def checkout() -> Path:
    """Its source, with the compiled build in .venv-compiled. The first call takes minutes."""
    commit = (ROOT / ".ci/last-release").read_text().splitlines()[-1]
    folder = ROOT / "build" / f"release-{commit[:12]}"
    if not folder.exists():
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=folder, check=True)
    make = ["make", "--silent", "compiled", ".venv-compiled/peers"]
    subprocess.run(make, cwd=folder, stdout=sys.stderr, check=True)
    return folder


def python() -> Path:
    return checkout() / ".venv-compiled/bin/python"


def cardhall() -> Path:
    return python().with_name("cardhall")


def costs_against_release(groups: Sequence[str], scratch: Path) -> dict[str, tuple[float, float]]:
    """For each of the release's rows, today's cost and the release's, measured back to back."""
    rows: dict[str, tuple[float, float]] = {}
    for group in groups:
        today, released = (
            _costs(group, interpreter, folder, scratch)
            for interpreter, folder in ((Path(sys.executable), ROOT), (python(), checkout()))
        )
        rows |= {f"against the release: {name}": (today[name], released[name]) for name in released}
    return rows


def _costs(group: str, interpreter: Path, folder: Path, scratch: Path) -> dict[str, float]:
    # With -c, the program imports the benchmarks of the folder that it runs in.
    program = Path(__file__).with_name("release_costs.py").read_text()
    command = [str(interpreter), "-c", program, group, str(scratch)]
    costs: dict[str, float] = json.loads(subprocess.check_output(command, cwd=folder))
    return costs
