import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from graphdb_app.base.arrays import highest


@given(st.lists(st.sampled_from([-np.inf, 0, 1, 2, 2.5]), max_size=12), st.integers(0, 14))
def test_the_highest_are_the_start_of_a_stable_sort(values, count):
    expected = sorted(range(len(values)), key=lambda place: -values[place])[:count]
    assert highest(np.array(values), count).tolist() == expected
