"""What differs between the pure and the compiled build."""

import pytest

from cardhall.engine import COMPILED

pure_only = pytest.mark.skipif(COMPILED, reason="a fault cannot be planted in compiled code")
