"""Games as source text, so that a test can plant a fault in one."""

import re
import sys
from hashlib import sha256
from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).parents[2]
TUTORIAL = (ROOT / "docs/adding-a-game.md").read_text(encoding="utf-8")


def blocks(language, page=TUTORIAL):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def example(name):
    return (ROOT / f"examples/games/example_games/{name}.py").read_text(encoding="utf-8")


AUCTION = "\n\n".join(blocks("python"))
JUMP_IN = (ROOT / "tests/support/jump_in.py").read_text(encoding="utf-8")
CHEAT = example("cheat")
KUHN_POKER, HEARTS, EUCHRE = map(example, ["kuhn_poker", "hearts", "euchre"])


def edited(source, *edits):
    """With each old text replaced by the new one after it, and an id of its own."""
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    suffix = sha256(source.encode()).hexdigest()[:6]
    return re.sub(r'\bid="([a-z-]+)"', rf'id="\1-{suffix}"', source)


def game_from(source, *edits):
    source = edited(source, *edits)
    name = f"game_{sha256(source.encode()).hexdigest()[:12]}"
    module = sys.modules[name] = ModuleType(name)
    exec(compile(source, f"{name}.py", "exec"), vars(module))
    return module.GAME
