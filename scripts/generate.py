"""Generate the Python code for proto/. With --check, fail if the committed code differs."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = Path("cardhall/v1")
TARGET = ROOT / "clients/python" / PACKAGE

INIT_HEAD = '"""The Cardhall protocol. Generated from proto/: do not edit."""\n\n'


def protoc(outputs: list[str], protos: list[Path]) -> None:
    plugins = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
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
    return INIT_HEAD + "".join(lines)


def generate() -> dict[str, str]:
    protos = sorted(path.relative_to(ROOT) for path in (ROOT / "proto" / PACKAGE).glob("*.proto"))
    services = [proto for proto in protos if proto.stem.endswith("_service")]
    with tempfile.TemporaryDirectory() as folder:
        protoc([f"--python_out={folder}", f"--mypy_out=quiet:{folder}"], protos)
        protoc([f"--grpc_python_out={folder}", f"--mypy_grpc_out=quiet:{folder}"], services)
        files = {path.name: path.read_text("utf-8") for path in (folder / PACKAGE).iterdir()}
    return {**files, "__init__.py": exports(protos), "py.typed": ""}


def main() -> None:
    wanted = generate()
    present = {path.name: path.read_text("utf-8") for path in TARGET.iterdir() if path.is_file()}
    stale = sorted(name for name in wanted | present if wanted.get(name) != present.get(name))
    if stale and "--check" in sys.argv:
        sys.exit(f"Generated code is out of date ({', '.join(stale)}). Run: make generate")
    for name in stale:
        if name in wanted:
            (TARGET / name).write_text(wanted[name], "utf-8")
        else:
            (TARGET / name).unlink()


if __name__ == "__main__":
    main()
