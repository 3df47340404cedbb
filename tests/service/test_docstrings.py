import doctest
import inspect

import pytest

from cardhall import service


@pytest.mark.parametrize("name", ["Limits", "Server", "Settings"])
def test_a_public_class_has_an_example_that_is_right(name):
    outcome = doctest.testmod(inspect.getmodule(getattr(service, name)))
    assert outcome.attempted
    assert not outcome.failed
