import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trainer.kernel import lanes
from trainer.kernel.random import random_below, random_bits, spread_bits


@numba.njit
def operate(values, chosen, width, out):
    row = lanes.load(values, 1, width)
    lanes.store(out[0], 0, (row * row - 1.5 + row) / 4.0)
    lanes.store(out[1], 0, lanes.running_totals(row))
    lanes.store(out[2], 0, lanes.choose(chosen, lanes.at_least(row, 0.0), 7.0))
    lanes.store(out[3], 0, row * lanes.last_lane(row))
    lanes.store_chosen(out[4], 0, chosen, row)
    return lanes.total(row), lanes.above(row, 2.0)


@pytest.mark.parametrize("count", [8, 16])
@given(numbers=st.lists(st.integers(-99, 99), min_size=17, max_size=17), chosen=st.integers(0, 0xFFFF))
def test_lanes_agree_with_numpy(count, numbers, chosen):
    values, out = np.array(numbers, np.float32), np.full((5, count), -1, np.float32)
    row, flags = values[1 : count + 1], chosen >> np.arange(count) & 1
    total, above = operate(values, chosen, lanes.width_for(count), out)
    expected = [
        (row * row - 1.5 + row) / 4,
        row.cumsum(),
        np.where(flags, row.clip(0), 7),
        row * row[-1],
        np.where(flags, row, -1),
    ]
    np.testing.assert_array_equal(out, expected)
    assert (total, above) == (row.sum(), ((row > 2) << np.arange(count)).sum())


@numba.njit
def add_often(sums, terms, times, width):
    for step in range(times):
        added = lanes.add_unbiased(lanes.load(sums, 0, width), lanes.load(terms, 0, width), random_bits(1, step))
        lanes.store(sums, 0, added)


def test_terms_far_below_the_precision_of_a_sum_still_count():
    start = np.array([1e10, 1e10, -1e10, -1e10, 1, 0, 3e9, 5], np.float32)
    terms = np.array([1, -1, 1, -1, 1, 0, 0, -0.5], np.float32)
    sums = start.copy()
    add_often(sums, terms, 10**7, lanes.width_for(8))
    np.testing.assert_allclose(sums.astype(float) - start, 10**7 * terms, rtol=0.04)


def test_random_numbers_are_splitmix64():
    stream = numba.njit(lambda counter: random_bits(1234567, counter))
    assert [stream(counter) % 2**64 for counter in range(2)] == [6457827717110365317, 3203168211198807973]


def test_random_numbers_are_even():
    counts = np.bincount([random_below(9, counter, 6) for counter in range(60_000)])
    assert len(counts) == 6
    assert np.abs(counts - 10_000).max() < 400


@pytest.mark.parametrize("dimensions", [(0, 1), (2, 5), (4, 8)])
def test_consecutive_points_cover_the_square_more_evenly_than_random_ones(dimensions):
    coordinates = [[spread_bits(987654321 + point, axis) / 2**32 for point in range(16_000)] for axis in dimensions]
    counts, *_ = np.histogram2d(*coordinates, bins=4, range=[(0, 1), (0, 1)])
    assert counts.std() < 10  # random points give 31
