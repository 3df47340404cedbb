"""The .proto files, which are installed beside the code that is generated from them."""

from pathlib import Path

from cardhall import v1


def write_protos(folder: Path) -> list[Path]:
    """Write them under `folder` as their imports name them, and return their paths."""
    target = folder / "cardhall/v1"
    target.mkdir(parents=True, exist_ok=True)
    written = []
    for source in sorted(Path(v1.__file__).parent.glob("*.proto")):
        written.append(target / source.name)
        written[-1].write_bytes(source.read_bytes())
    return written
