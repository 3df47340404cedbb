"""Puts the repository's .proto files in the package, for `cardhall protos`."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class IncludeProtos(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not Path(self.root, "PKG-INFO").exists():  # A source archive has them already.
            for proto in Path(self.root, "../../proto/cardhall/v1").resolve().glob("*.proto"):
                build_data["force_include"][str(proto)] = f"cardhall/v1/{proto.name}"
