import pytest

from tests.cli.conftest import address, run  # noqa: F401
from tests.support.toolchains import need


@pytest.fixture(scope="session")
def bubblewrap():
    return need("bwrap", "install bubblewrap")
