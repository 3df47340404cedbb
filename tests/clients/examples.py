"""The example bot of each client, as a command."""

import sys
from functools import cache

from tests.support.toolchains import (
    QUICK_JVM,
    ROOT,
    go_client,
    java_client,
    rust_client,
    typescript_client,
)

LANGUAGES = ["python", "typescript", "go", "java", "rust"]


def java_bot(project):
    classes = f"{project}/target/classes:{project}/target/dependency/*"
    return ["java", *QUICK_JVM.split(), "-cp", classes, "MyBot"]


@cache
def example_bot(language):
    if language == "typescript":
        folder = typescript_client()
        return [str(folder / "node_modules/.bin/tsx"), str(folder / "examples/bot.mts")]
    if language == "go":
        go_client()
        return [str(ROOT / "build/bin/go-bot")]
    if language == "java":
        return java_bot(java_client() / "examples/bot")
    if language == "rust":
        rust_client()
        return [str(ROOT / "build/rust/debug/examples/bot")]
    return [sys.executable, str(ROOT / "clients/python/examples/bot.py")]
