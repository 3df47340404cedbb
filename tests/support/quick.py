"""The pytest plug-in behind `make test-quick`.

It skips a test at the moment that the test starts another program: a server, a database, a
browser or a compiler. So no list of quick tests is kept. A test that is slow without doing that
is marked `@pytest.mark.slow`.
"""

import inspect
import subprocess
from pathlib import Path

import pytest

from tests.support import toolchains

_TESTS = str(Path(__file__).parents[1])
_REASON = "it starts another program"


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.skip("it is marked slow"))


@pytest.fixture(scope="session", autouse=True)
def skip_on_starting_a_program():
    start = subprocess.Popen.__init__

    def start_unless_a_test_asks(*arguments, **options):
        caller = inspect.currentframe().f_back
        while caller.f_globals["__name__"].startswith(("subprocess", "asyncio")):
            caller = caller.f_back
        if caller.f_code.co_filename.startswith(_TESTS):  # A server may still start its workers.
            pytest.skip(_REASON)
        start(*arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess.Popen, "__init__", start_unless_a_test_asks)
        patch.setattr(toolchains, "_find", lambda program: pytest.skip(_REASON))
        yield
