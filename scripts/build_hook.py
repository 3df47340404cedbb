"""Compiles the engine with mypyc when a wheel is built. docs/engine.md says how to turn it off."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any, Final

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The models stay interpreted: mypyc drops the annotations that the protobuf mapping reads.
# Compiled, the service's modules make a move on a shared stream about a quarter cheaper.
# None of these may await while it handles an exception: compiled, its task would come back with
# the exception of whichever other task did the same.
HOT_MODULES: Final = [
    "bots/contest.py",
    "bots/direct.py",
    "bots/local_game.py",
    "bots/luck.py",
    "bots/playouts.py",
    "engine/chance/quick.py",
    "engine/chance/secret.py",
    "engine/features.py",
    "engine/games/*/cards.py",
    "engine/games/*/cut.py",
    "engine/games/*/encoding.py",
    "engine/games/*/greedy.py",
    "engine/games/*/luck.py",
    "engine/games/*/outlook.py",
    "engine/games/*/rules.py",
    "engine/games/*/sampling.py",
    "engine/hands.py",
    "engine/moves/families.py",
    "engine/moves/notation.py",
    "engine/moves/ranges.py",
    "engine/payoffs.py",
    "engine/places.py",
    "engine/protobuf/codec.py",
    "engine/protobuf/description.py",
    "engine/protobuf/visibility.py",
    "engine/sampling/bans.py",
    "engine/sampling/deals.py",
    "engine/sampling/derived.py",
    "engine/sampling/differences.py",
    "engine/sampling/mending.py",
    "engine/sampling/paths.py",
    "engine/sampling/replay.py",
    "engine/sampling/script.py",
    "engine/schema/oneofs.py",
    "engine/schema/wire.py",
    "engine/shared_piles.py",
    "engine/simulation.py",
    "engine/states/copying.py",
    "engine/states/piles.py",
    "engine/states/question.py",
    "engine/states/state.py",
    "engine/states/table_state.py",
    "engine/tracking.py",
    "engine/trick_state.py",
    "engine/tricks.py",
    "match/bot_moves.py",
    "match/game_faults.py",
    "match/log/steps.py",
    "match/log/text_replay.py",
    "match/milliseconds.py",
    "match/position.py",
    "match/proto_json/writer.py",
    "match/referee.py",
    "match/replay/journal.py",
    "match/replay/known_moves.py",
    "match/replay/loop.py",
    "match/rules.py",
    "match/time_control.py",
    "match/updates/encoding.py",
    "match/wire.py",
    "rl/episode.py",
    "rl/spaces.py",
    "service/access/policy.py",
    "service/api/play/session.py",
    "service/runtime/autoplay.py",
    "service/runtime/changes.py",
    "service/runtime/draft.py",
    "service/runtime/live.py",
    "service/runtime/loaded.py",
    "service/runtime/match_lock.py",
    "service/runtime/moves.py",
    "service/runtime/signal.py",
    "service/runtime/watcher.py",
    "service/store/appends.py",
    "service/store/sqlite/matches.py",
    "service/transports/field_count.py",
    "workers/time_limit.py",
]
LIBRARY: Final = "cardhall.engine._native"

PROBE: Final = """
from setuptools import Extension, setup
open("probe.c", "w").write("#include <Python.h>\\nPyMODINIT_FUNC PyInit_probe(void) {return 0;}")
setup(packages=[], ext_modules=[Extension("probe", ["probe.c"])])
"""

# Hidden symbols let the C compiler inline one compiled function into another.
COMPILE: Final = """
import sys
from mypyc.build import mypycify
from setuptools import setup
flags = ["--config-file=", "--explicit-package-bases", "--no-site-packages"]
flags += ["--ignore-missing-imports", "--follow-imports=silent"]
extensions = mypycify(flags + {files}, group_name="{library}", opt_level="3", debug_level="0")
for extension in extensions if sys.platform != "win32" else []:
    extension.extra_compile_args = [*extension.extra_compile_args, "-fvisibility=hidden", "-g0"]
    extension.extra_compile_args += ["-fno-plt"] * (sys.platform == "linux")
setup(packages=[], ext_modules=extensions)
"""


class CompileEngine(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        # The folder is kept, so that a change elsewhere does not run the C compiler again.
        folder = Path(self.root, "build", f"mypyc-{sys.implementation.cache_tag}")
        if reason := _why_not_compile(folder):
            self.app.display_warning(f"Cardhall's engine will be pure Python, as {reason}.")
            return
        for binary in _compile(Path(self.root), folder):
            build_data["force_include"][str(folder / "lib" / binary)] = binary
        build_data.update(pure_python=False, infer_tag=True)


def _why_not_compile(folder: Path) -> str:
    if os.environ.get("CARDHALL_PURE_PYTHON", "0") not in ("", "0"):
        return "CARDHALL_PURE_PYTHON is set"
    if sys.implementation.name != "cpython":
        return "mypyc needs CPython"
    if _run_setup(PROBE, folder / "probe").returncode:
        return "there is no working C compiler with Python's headers"
    return ""


def _compile(root: Path, folder: Path) -> list[str]:
    """Build the extension modules, and return their paths within the wheel."""
    package = folder / "cardhall"
    _gather_sources(root, package)
    hot = [path.relative_to(folder) for path in hot_files(package, HOT_MODULES)]
    script = COMPILE.format(files=[str(path) for path in hot], library=LIBRARY)
    if (outcome := _run_setup(script, folder)).returncode:
        raise RuntimeError(f"mypyc failed:\n{outcome.stdout}")
    names = [path.with_suffix("").as_posix() for path in hot]
    names.append(LIBRARY.replace(".", "/") + "__mypyc")
    return [name + sysconfig.get_config_var("EXT_SUFFIX") for name in names]


def hot_files(package: Path, patterns: list[str]) -> list[Path]:
    """A pattern that matches nothing fails, or a renamed module would quietly stay slow."""
    found = {pattern: list(package.glob(pattern)) for pattern in patterns}
    if unmatched := [pattern for pattern, paths in found.items() if not paths]:
        raise RuntimeError(f"HOT_MODULES names no file with {', '.join(unmatched)}")
    return sorted(path for paths in found.values() for path in paths)


def _gather_sources(root: Path, package: Path) -> None:
    """With the generated code left untyped, so that the build needs none of the dependencies."""
    shutil.rmtree(package, ignore_errors=True)
    no_caches = shutil.ignore_patterns("__pycache__", "web")
    shutil.copytree(root / "engine/cardhall", package, ignore=no_caches)
    shutil.copytree(root / "service/cardhall", package, ignore=no_caches, dirs_exist_ok=True)
    (package / "v1.pyi").write_text("def __getattr__(name: str): ...\n")


def _run_setup(script: str, folder: Path) -> subprocess.CompletedProcess[str]:
    folder.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-P", "-c", script, "build_ext", "--build-lib", "lib"]
    return subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
