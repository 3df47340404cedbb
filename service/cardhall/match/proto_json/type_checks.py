"""JSON values of the wrong type that protobuf's own parser lets through.

It reads `true` as the number 1, `true` or 1.7 as an enum's value 1, and `[]` or "" as a message.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeAlias

from google.protobuf.descriptor import FieldDescriptor

_Check: TypeAlias = Callable[[Any], None]


class WrongJsonType(TypeError):
    def __init__(self, expected: str) -> None:
        self.problem = f"must be {expected}"
        # Added as the error travels outwards, so that good input never pays for a path.
        self.steps: list[str] = []

    @property
    def path(self) -> str:
        return "".join(reversed(self.steps)).removeprefix(".")

    def __str__(self) -> str:
        return f"{self.path} {self.problem}"


def check_json_types(descriptor: Any, value: object) -> None:
    """Check decoded JSON for a message. Whatever else is wrong is left for the parser to find."""
    if not isinstance(value, dict):
        raise WrongJsonType("a JSON object")
    checks = _checks_of(descriptor)
    for name, inner in value.items():
        if name in checks and inner is not None:
            try:
                checks[name](inner)
            except WrongJsonType as error:
                error.steps.append(f".{name}")
                raise


@cache
def _checks_of(descriptor: Any) -> dict[str, _Check]:
    return {
        name: partial(_check_each, check) if field.is_repeated else check
        for field in descriptor.fields
        if (check := _check_for(field))
        for name in (field.name, field.json_name)
    }


def _check_for(field: Any) -> _Check | None:
    if field.enum_type:
        return partial(_check_enum, dict(field.enum_type.values_by_name))
    if field.type in (FieldDescriptor.TYPE_DOUBLE, FieldDescriptor.TYPE_FLOAT):
        return _check_number
    # Maps, times and durations have forms of their own, which the parser does check.
    inner = field.message_type
    if inner and not inner.GetOptions().map_entry and inner.file.package != "google.protobuf":
        return partial(check_json_types, inner)
    return None


def _check_each(check: _Check, values: object) -> None:
    for index, value in enumerate(values if isinstance(values, list) else ()):
        try:
            check(value)
        except WrongJsonType as error:
            error.steps.append(f"[{index}]")
            raise


def _check_enum(names: dict[str, object], value: object) -> None:
    if isinstance(value, str) and value in names:
        return
    if not (type(value) is int or (isinstance(value, float) and value.is_integer())):
        raise WrongJsonType(f"one of {', '.join(names)}")


def _check_number(value: object) -> None:
    if isinstance(value, bool):
        raise WrongJsonType("a number")
