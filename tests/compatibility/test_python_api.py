"""docs/python-api.md lists the public API, and no release's has been taken from."""

import json
import re
from importlib import import_module

import pytest

from tests.compatibility.api import breaks, describe, describe_module, listed_names
from tests.support.toolchains import ROOT
from tests.write_golden import GOLDEN


@pytest.mark.parametrize(("name", "listed"), listed_names().items(), ids=list(listed_names()))
def test_the_page_lists_what_a_module_exports(name, listed):
    module = import_module(name)
    assert [it for it in listed if not hasattr(module, it)] == []
    if name != "cardhall.v1":
        assert sorted(listed) == sorted(getattr(module, "__all__", listed))


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("python-api.*")), ids=lambda path: path.name)
def test_a_released_api_is_still_there_and_still_listed(path):
    found = []
    for module, then in json.loads(path.read_text()).items():
        names = then["members"] if module == "cardhall.v1" else listed_names()[module]
        found += breaks(then, describe_module(module, names), module)
    assert found == []


async def _now_async(a, b=1): ...


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (lambda a, b=1, c=2, *, d=3: None, []),
        (lambda a: None, ["f has lost its parameter b"]),
        (lambda a, c=2, b=1: None, ["f has moved its parameter b"]),
        (lambda a, *, b=1: None, ["f has moved its parameter b"]),
        (lambda a, b: None, ["f now requires b"]),
        (lambda a, b=1, *, c: None, ["f now requires c"]),
        (_now_async, ["f has changed between async and blocking"]),
        (7, ["f is no longer a function or a class"]),
    ],
)
def test_each_kind_of_break_is_noticed(now, expected):
    assert list(breaks(describe(lambda a, b=1: None), describe(now), "f")) == expected


def test_a_removal_is_noticed():
    then = {"members": {"Client": {"members": {"play": {}, "fly": {}}}, "Gone": {}}}
    found = breaks(then, describe_module("cardhall.client", then["members"]), "client")
    assert list(found) == ["client.Client.fly is gone", "client.Gone is gone"]


def test_all_that_the_docs_and_examples_import_is_listed():
    listed, unlisted = listed_names(), set()
    sources = [*ROOT.glob("docs/**/*.md"), ROOT / "README.md", *ROOT.glob("examples/**/*.py")]
    for source in sources:
        imports = re.findall(r"from (cardhall\.[\w.]+) import (\([^)]*|.*)", source.read_text())
        for module, names in imports:
            for name in re.findall(r"(?:^|[(,])\s*(\w+)", names):
                if module != "cardhall.v1" and name not in listed.get(module, []):
                    unlisted.add(f"{module}.{name}")
    assert sorted(unlisted) == []
