"""The .proto files, which are installed beside the code that is generated from them."""

import errno
from pathlib import Path

import cardhall


def write_protos(folder: Path) -> list[Path]:
    """Write them under `folder` as their imports name them, and return their paths."""
    # In a checkout, proto/ is one of the folders that make up the package.
    sources = sorted(path for part in cardhall.__path__ for path in Path(part).glob("v1/*.proto"))
    target = folder / "cardhall/v1"
    if not sources:
        raise FileNotFoundError(errno.ENOENT, "this package was built without proto/", str(target))
    target.mkdir(parents=True, exist_ok=True)
    written = []
    for source in sources:
        written.append(target / source.name)
        written[-1].write_bytes(source.read_bytes())
    return written
