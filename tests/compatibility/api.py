"""The public Python API as data, which a later release must still offer.

After a release, `python -m tests.compatibility.api > tests/golden/python-api.VERSION.json`.
"""

import dataclasses
import enum
import inspect
import json
import re
from importlib import import_module
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/python-api.md"
# Private by their spelling, but a game's rules override or call them.
HOOKS = {
    *("_set_up", "_list_moves", "_make", "_why_not", "_table", "_lay_table", "_shuffle_unseen"),
    *("_take", "_lay", "_report", "_own_cards"),
}
_POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
_REQUIRED = "required"


def listed_names():
    """The page's names, by module."""
    rows = re.findall(r"^\| `(cardhall[\w.]+)` \|(.*)\|$", PAGE.read_text(), re.M)
    return {module: re.findall(r"`(\w+)`", names) for module, names in rows}


def describe(value):
    """A function's parameters, a class's parameters and members, or nothing for other values."""
    if inspect.isfunction(value) or inspect.ismethod(value):
        return {"parameters": _parameters(value), "async": _is_async(value)}
    if not inspect.isclass(value) or not value.__module__.startswith("cardhall."):
        return {}
    if issubclass(value, enum.Enum):
        return {"members": {name: {} for name in value.__members__}}
    own = [base for base in value.__mro__ if base.__module__.startswith("cardhall.")]
    names = {name for base in own for name in vars(base)}
    if dataclasses.is_dataclass(value):
        names |= {field.name for field in dataclasses.fields(value)}
    public = sorted(name for name in names if name[0] != "_" or name in HOOKS)
    return {
        **describe(value.__init__),
        "members": {name: describe(getattr(value, name, None)) for name in public},
    }


def breaks(then, now, path):
    """What would stop a program written for `then` from working with `now`."""
    if "parameters" in then:
        if "parameters" not in now:
            yield f"{path} is no longer a function or a class"
        elif then["async"] != now["async"]:
            yield f"{path} has changed between async and blocking"
        else:
            yield from _parameter_breaks(then["parameters"], now["parameters"], path)
    for name, member in then.get("members", {}).items():
        if name in now.get("members", {}):
            yield from breaks(member, now["members"][name], f"{path}.{name}")
        else:
            yield f"{path}.{name} is gone"


def _parameter_breaks(then, now, path):
    then, now = (
        [dict(zip(("name", "kind", "default"), it.split(" ", 2), strict=True)) for it in each]
        for each in (then, now)
    )
    by_name = {it["name"]: it for it in now}
    for place, old in enumerate(then):
        new = by_name.get(old["name"])
        if new is None:
            yield f"{path} has lost its parameter {old['name']}"
        elif old["kind"] in _POSITIONAL and (
            new["kind"] not in _POSITIONAL or now.index(new) != place
        ):
            yield f"{path} has moved its parameter {old['name']}"
        elif old["default"] != _REQUIRED and new["default"] == _REQUIRED:
            yield f"{path} now requires {old['name']}"
    for name in by_name.keys() - {it["name"] for it in then}:
        if by_name[name]["default"] == _REQUIRED:
            yield f"{path} now requires {name}"


def _parameters(function):
    def written(it):
        required = it.default is it.empty and it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)
        return f"{it.name} {it.kind.name} {_REQUIRED if required else 'optional'}"

    return list(map(written, inspect.signature(function).parameters.values()))


def _is_async(function):
    return inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)


def describe_module(name, names):
    module = import_module(name)
    present = [it for it in names if hasattr(module, it)]
    return {"members": {it: describe(getattr(module, it)) for it in present}}


if __name__ == "__main__":
    api = {module: describe_module(module, names) for module, names in listed_names().items()}
    generated = [name for name in dir(import_module("cardhall.v1")) if name[0].isupper()]
    api["cardhall.v1"] = {"members": {name: {} for name in generated}}
    print(json.dumps(api, indent=1))
