"""docs/python-api.md lists the public API."""

import re
from importlib import import_module

import pytest

from tests.compatibility.api import listed_names
from tests.support.toolchains import ROOT


@pytest.mark.parametrize(("name", "listed"), listed_names().items(), ids=list(listed_names()))
def test_the_page_lists_what_a_module_exports(name, listed):
    module = import_module(name)
    assert [it for it in listed if not hasattr(module, it)] == []
    if name != "cardhall.v1":
        assert sorted(listed) == sorted(getattr(module, "__all__", listed))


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
