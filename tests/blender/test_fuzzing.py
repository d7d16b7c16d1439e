"""A quick share of `tools/dev.py fuzz operators`."""

import pytest
from fuzz.operators import try_sequence


@pytest.mark.parametrize("seed", range(25))
def test_random_operators_with_undo_give_no_traceback(seed, tmp_path):
    assert try_sequence(seed, tmp_path)["done"] > 5
