"""A quick share of `tools/dev.py fuzz operators`."""

import functools
from collections import Counter

import pytest
from fuzz.operators import ENOUGH, check_reach, try_sequence


@pytest.fixture(scope="module")
def outcomes_of(tmp_path_factory):
    """Runs each seed once, whichever test asks first."""
    return functools.cache(lambda seed: try_sequence(seed, tmp_path_factory.mktemp("fuzz")))


@pytest.mark.parametrize("seed", range(ENOUGH))
def test_random_operators_with_undo_give_no_traceback(seed, outcomes_of):
    assert outcomes_of(seed)["done"] > 5


def test_the_operators_do_more_than_refuse(outcomes_of):
    check_reach(sum(map(outcomes_of, range(ENOUGH)), Counter()))
