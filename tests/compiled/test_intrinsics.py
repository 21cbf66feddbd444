"""Vector code, machine operations and random numbers, against NumPy and plain Python."""

import os
import subprocess
import sys

import numpy as np
import pytest

from iku.compiled import machine, random, vectors
from iku.compiled.kernels import kernel
from iku.compiled.vectors import load, store

RNG = np.random.default_rng(0)


@kernel
def float_operations(first, second, out):
    a, b = load(first, 1, 8), load(second, 0, 8)
    store(out, 0, (a + b) * 2 - a / b)
    store(out, 8, vectors.multiply_add(a, b, 1))
    store(out, 16, vectors.where_above(a, b, a, 0))
    store(out, 24, vectors.slide(a, 3) + vectors.slide(b, -2) + vectors.splat(np.float32(5), 8))
    return vectors.total(a), vectors.lane(b, 5), vectors.lanes_above(a, b)


def test_float_vectors_equal_numpy():
    first, b = RNG.normal(size=9).astype(np.float32), RNG.normal(size=8).astype(np.float32)
    a, out = first[1:], np.empty((4, 8), np.float32)
    total, lane, above = float_operations(first, b, out)
    slid = np.r_[a[3:], 0, 0, 0] + np.r_[0, 0, b[:-2]] + 5
    np.testing.assert_allclose(out, [(a + b) * 2 - a / b, a * b + 1, np.where(a > b, a, 0), slid], atol=1e-5)
    assert (total, lane) == (pytest.approx(a.sum(), abs=1e-5), b[5])
    assert above == sum(1 << lane for lane in np.flatnonzero(a > b))


@kernel
def integer_operations(first, second, out, floats):
    a, b = load(first, 0, 16), load(second, 0, 16)
    store(out, 0, (a & b) | (~a ^ b << 3))
    store(out, 16, (a >> 2) + a * b - b)
    store(out, 32, vectors.count_bits(a))
    store(out, 48, vectors.reinterpret(vectors.reinterpret(a, np.uint64), first.dtype.type))
    store(floats, 0, vectors.convert(vectors.convert(a, np.int32), np.float32))
    return vectors.lanes_equal(a, b), vectors.lanes_unequal(a, b), vectors.lanes_above(a, b)


@pytest.mark.parametrize("dtype", [np.int16, np.uint8])
def test_integer_vectors_equal_numpy(dtype):
    a, b = RNG.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (2, 16), dtype)
    b[::3] = a[::3]
    out, floats = np.empty((4, 16), dtype), np.empty(16, np.float32)
    masks = integer_operations(a, b, out, floats)
    bits = np.bitwise_count(a.view(f"u{a.itemsize}"))
    np.testing.assert_array_equal(out, [(a & b) | (~a ^ b << 3), (a >> 2) + a * b - b, bits, a])
    np.testing.assert_array_equal(floats, a)
    assert list(masks) == [sum(1 << lane for lane in np.flatnonzero(test)) for test in (a == b, a != b, a > b)]


@pytest.mark.skipif(os.environ.get("NUMBA_BOUNDSCHECK") != "1", reason="bounds checks were turned off")
def test_bounds_checks_cover_a_vectors_last_lane():
    with pytest.raises(IndexError):
        float_operations(np.ones(8, np.float32), np.ones(8, np.float32), np.empty((5, 8), np.float32))


def test_vectors_equal_numpy_on_a_generic_cpu():
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "equal_numpy and not generic"]
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "PYTEST_ADDOPTS": ""}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert "3 passed" in done.stdout, done.stdout


@kernel
def count_bits(value):
    return machine.popcount(value), machine.trailing_zeros(value), machine.leading_zeros(value)


def test_bits_are_counted():
    counts = [count_bits(np.uint64(value)) for value in (0, 1, 0b101000, 2**63, 2**64 - 1)]
    assert counts == [(0, 64, 64), (1, 0, 63), (2, 3, 58), (1, 63, 0), (64, 0, 0)]


@kernel
def claim(slots, index, wanted):
    machine.prefetch(slots, index + 10**6)
    return machine.compare_and_swap(slots, index, 0, wanted)


def test_compare_and_swap_fills_only_an_empty_slot():
    slots = np.zeros(2, np.int64)
    assert (claim(slots, 1, 7), claim(slots, 1, 9), slots.tolist()) == (0, 7, [0, 7])


def splitmix64(state, count):
    for _ in range(count):
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        bits = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        yield bits ^ bits >> 31


@kernel
def draw(state, bits, uniform):
    for index in range(len(bits)):
        bits[index] = random.next_bits(state)
    for index in range(len(uniform)):
        uniform[index] = random.next_uniform(state)


def test_keys_and_random_numbers_are_splitmix64():
    assert random.hash_keys(1991, 2, 3).ravel().tolist() == list(splitmix64(1991, 6))
    state, bits, uniform = random.random_state(3), np.empty(5, np.uint64), np.empty(10_000, np.float32)
    wanted = list(splitmix64(int(state[0]), 5))
    draw(state, bits, uniform)
    assert bits.tolist() == wanted
    assert np.histogram(uniform, 10, (0, 1))[0].tolist() == pytest.approx([1000] * 10, abs=120)
