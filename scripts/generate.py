"""Generate one language's code for proto/, or the blocking client. `make generate` runs each."""

import argparse
import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import unasync  # type: ignore[import-untyped]

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = Path("cardhall/v1")
TARGETS = {
    "python": ROOT / "clients/python" / PACKAGE,
    "typescript": ROOT / "clients/typescript/src/v1",
    "go": ROOT / "clients/go/cardhallv1",
    "blocking-client": ROOT / "clients/python/cardhall/client",
}
SCRIPTS = Path(sysconfig.get_path("scripts"))

NOTICE = "The Cardhall protocol. Generated from proto/: do not edit."


def protoc(outputs: list[str], protos: list[Path]) -> None:
    plugins = str(SCRIPTS) + os.pathsep + os.environ["PATH"]
    command = [sys.executable, "-m", "grpc_tools.protoc", "-Iproto", *outputs, *map(str, protos)]
    subprocess.run(command, cwd=ROOT, env={**os.environ, "PATH": plugins}, check=True)


def exports(protos: list[Path]) -> str:
    """An __init__ that offers every top-level message, enum, enum value and stub by name."""
    lines = []
    for proto in protos:
        enum = False
        for line in (ROOT / proto).read_text().splitlines():
            word, name, *_ = [*line.split(), "", ""]
            module = f"{proto.stem}_pb2"
            if line.startswith(("message ", "enum ")):
                enum = word == "enum"
            elif line.startswith("service "):
                module, name = f"{module}_grpc", f"{name}Stub"
            elif enum and name == "=":
                name = word
            else:
                continue
            lines.append(f"from cardhall.v1.{module} import {name} as {name}\n")
    return f'"""{NOTICE}"""\n\n' + "".join(lines)


def python_files() -> dict[str, str]:
    protos = sorted(path.relative_to(ROOT) for path in (ROOT / "proto" / PACKAGE).glob("*.proto"))
    services = [proto for proto in protos if proto.stem.endswith("_service")]
    with tempfile.TemporaryDirectory() as folder:
        protoc([f"--python_out={folder}", f"--mypy_out=quiet:{folder}"], protos)
        protoc([f"--grpc_python_out={folder}", f"--mypy_grpc_out=quiet:{folder}"], services)
        files = {path.name: path.read_text("utf-8") for path in (folder / PACKAGE).iterdir()}
    return {**files, "__init__.py": exports(protos), "py.typed": ""}


def blocking_client_files() -> dict[str, str]:
    """The blocking client's calls are the asyncio client's, with nothing awaited."""
    source = TARGETS["blocking-client"] / "_async_calls.py"
    names = {"AsyncCalls": "BlockingCalls", "AsyncBot": "Bot", "aclosing": "closing"}
    with tempfile.TemporaryDirectory() as folder:
        rule = unasync.Rule(str(source.parent), folder, names | {"asyncio": "time"})
        unasync.unasync_files([str(source)], [rule])
        _, _, code = Path(folder, source.name).read_text("utf-8").partition("\n")
    notice = f"Each call of the blocking client. Generated from {source.name}: do not edit."
    code = f'"""{notice}"""\n' + code.replace("grpc.aio", "grpc")
    target = source.with_name("_blocking_calls.py")
    for step in (["check", "--select=I,UP028", "--fix", "--unsafe-fixes"], ["format"]):
        command = [str(SCRIPTS / "ruff"), *step, "--quiet", f"--stdin-filename={target}"]
        code = subprocess.check_output(command, input=code, encoding="utf-8", cwd=ROOT)
    return {target.name: code}


def buf_files(language: str) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(SCRIPTS / "buf"), "generate", str(ROOT), "--output", folder]
        subprocess.run(command, cwd=ROOT / "clients" / language, check=True)
        return {path.name: path.read_text("utf-8") for path in (folder / PACKAGE).iterdir()}


def typescript_files() -> dict[str, str]:
    files = buf_files("typescript")
    lines = [f'export * from "./{name.removesuffix(".ts")}.js";\n' for name in sorted(files)]
    return {**files, "index.ts": f"// {NOTICE}\n\n" + "".join(lines)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", nargs="?", choices=TARGETS, default="python")
    parser.add_argument("--check", action="store_true", help="fail if the committed code differs")
    arguments = parser.parse_args()
    language, target = arguments.language, TARGETS[arguments.language]

    own_ways = {
        "python": python_files,
        "typescript": typescript_files,
        "blocking-client": blocking_client_files,
    }
    wanted = own_ways[language]() if language in own_ways else buf_files(language)
    target.mkdir(exist_ok=True)
    present = {path.name: path.read_text("utf-8") for path in target.iterdir() if path.is_file()}
    # The rest of the client's folder is written by hand.
    names = wanted if language == "blocking-client" else wanted | present
    stale = sorted(name for name in names if wanted.get(name) != present.get(name))
    if stale and arguments.check:
        sys.exit(f"Generated code is out of date ({', '.join(stale)}). Run: make generate")
    for name in stale:
        if name in wanted:
            (target / name).write_text(wanted[name], "utf-8")
        else:
            (target / name).unlink()


if __name__ == "__main__":
    main()
