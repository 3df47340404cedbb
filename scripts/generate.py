"""Generate one language's code for proto/. `make generate` runs this for each."""

import argparse
import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = Path("cardhall/v1")
TARGETS = {
    "python": ROOT / "clients/python" / PACKAGE,
    "typescript": ROOT / "clients/typescript/src/v1",
    "go": ROOT / "clients/go/cardhallv1",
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

    own_ways = {"python": python_files, "typescript": typescript_files}
    wanted = own_ways[language]() if language in own_ways else buf_files(language)
    target.mkdir(exist_ok=True)
    present = {path.name: path.read_text("utf-8") for path in target.iterdir() if path.is_file()}
    stale = sorted(name for name in wanted | present if wanted.get(name) != present.get(name))
    if stale and arguments.check:
        sys.exit(f"Generated code is out of date ({', '.join(stale)}). Run: make generate")
    for name in stale:
        if name in wanted:
            (target / name).write_text(wanted[name], "utf-8")
        else:
            (target / name).unlink()


if __name__ == "__main__":
    main()
