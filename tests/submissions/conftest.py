import pytest

from tests.support.toolchains import need


@pytest.fixture(scope="session")
def bubblewrap():
    return need("bwrap", "install bubblewrap")
