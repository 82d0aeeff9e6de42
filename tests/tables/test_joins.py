import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from binoc_vcs.tables import joins

# Few high bits and few low bits, so that hashes are often equal, or equal but for their low bits.
HASHES = st.lists(st.builds(lambda high, low: high << 62 | low, *[st.integers(0, 3)] * 2))


@given(HASHES)
def test_hashes_are_ordered_as_by_a_stable_sort(values):
    ordered, order = joins.in_order(np.array(values, np.uint64))
    assert ordered.tolist() == sorted(values)
    assert order.tolist() == sorted(range(len(values)), key=values.__getitem__)


@pytest.mark.parametrize("few", [0, 1000], ids=["numpy", "dict"])
@given(HASHES, HASHES)
def test_the_kth_equal_hash_goes_with_the_kth(few, left, right):
    waiting = {value: [n for n, other in enumerate(right) if other == value] for value in left}
    expected = [waiting[value].pop(0) if waiting[value] else joins.UNPAIRED for value in left]
    once = [n for n, value in enumerate(left) if left.count(value) == right.count(value) == 1]
    sides = [np.array(side, np.uint64) for side in (left, right)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(joins, "_FEW", few)
        assert joins.pair_equal(*sides).tolist() == expected
        assert joins.pair_unique(*sides)[0].tolist() == once
        assert joins.count_distinct(sides[0]) == len(set(left))
