"""Each operation on lanes does what NumPy does."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from foveate.pipeline.jit import simd as lanes

RNG = np.random.default_rng(0)
FIRST, SECOND = RNG.uniform(0.5, 9, (2, 40)).astype(np.float32)


@pytest.mark.parametrize(("load", "count"), [(lanes.load8, 8), (lanes.load16, 16)])
def test_arithmetic_acts_on_every_lane(load, count):
    @numba.njit
    def compute(first, second, out):
        a, b = load(first, 3), load(second, 5)
        results = (
            a + b,
            a - b,
            a * b,
            a / b,
            2 - a,
            a / 4.0,
            lanes.larger(a, b),
            lanes.smaller(a, 3.0),
            lanes.root(a),
            lanes.whole(a - b),
        )
        for n in range(len(results)):
            lanes.store(out, n * count, results[n])
        return lanes.total(a)

    a, b = FIRST[3 : 3 + count], SECOND[5 : 5 + count]
    expected = [a + b, a - b, a * b, a / b, 2 - a, a / 4, np.maximum(a, b), np.minimum(a, 3)]
    expected += [np.sqrt(a), np.trunc(a - b)]
    out = np.zeros((len(expected), count), np.float32)
    assert compute(FIRST, SECOND, out) == pytest.approx(a.sum())
    np.testing.assert_allclose(out, expected, rtol=1e-6)


@pytest.mark.parametrize("kind", [np.uint8, np.int8, np.float32])
def test_numbers_keep_their_sign_and_interleaved_ones_come_apart(kind):
    @numba.njit
    def read(values, out):
        rows = (
            lanes.load16(values, 1),
            *lanes.load_pairs(values, 2),
            *lanes.load_triples(values, 3),
        )
        for n in range(len(rows)):
            lanes.store(out, 16 * n, rows[n] + lanes.zeros16())

    values, out = np.arange(0, 255, 5).astype(kind), np.ones((6, 16), np.float32)
    read(values, out)
    expected = [values[1:17], *values[2:34].reshape(16, 2).T, *values[3:51].reshape(16, 3).T]
    np.testing.assert_array_equal(out, expected)


def test_gathering_gives_each_element_and_the_next():
    @numba.njit
    def gather(values, indices, out):
        these, following = lanes.gather_pairs(values, 7, lanes.load16(indices, 0))
        lanes.store(out, 0, these)
        lanes.store(out, 16, following)

    indices, out = np.random.default_rng(1).integers(32, size=16), np.zeros((2, 16), np.float32)
    gather(FIRST, indices.astype(np.float32), out)
    np.testing.assert_array_equal(out, [FIRST[7 + indices], FIRST[8 + indices]])


def test_the_bounds_check_sees_the_last_lane():
    script = """
import numba, numpy
from foveate.pipeline.jit.simd import load16, total
read = numba.njit(lambda values, at: total(load16(values, at)))
for at in (4, 5, -1):
    try:
        print(read(numpy.ones(20, "float32"), at))
    except IndexError:
        print("refused")
"""
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=checked, text=True)
    assert printed.split() == ["16.0", "refused", "refused"]
