"""The example bot of each client, as a command."""

import sys

from tests.support.toolchains import ROOT, go_client, typescript_client

LANGUAGES = ["python", "typescript", "go"]


def example_bot(language):
    if language == "typescript":
        folder = typescript_client()
        return [str(folder / "node_modules/.bin/tsx"), str(folder / "examples/bot.mts")]
    if language == "go":
        go_client()
        return [str(ROOT / "build/bin/go-bot")]
    return [sys.executable, str(ROOT / "clients/python/examples/bot.py")]
