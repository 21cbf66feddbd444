"""Random numbers and hashing that are the same on every platform and in every release (SplitMix64)."""

import numpy as np

from iku.compiled.kernels import inline

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


def random_state(seed: int) -> np.ndarray:
    """The state that `next_bits` and `next_uniform` advance."""
    return hash_keys(seed, 1)


def hash_keys(seed: int, *shape: int) -> np.ndarray:
    """An array of 64-bit keys. Stored models depend on these values."""
    bits = np.arange(1, int(np.prod(shape)) + 1, dtype=np.uint64) * _STEP + np.uint64(seed % 2**64)
    bits = (bits ^ bits >> np.uint64(30)) * _FIRST
    bits = (bits ^ bits >> np.uint64(27)) * _SECOND
    return (bits ^ bits >> np.uint64(31)).reshape(shape)


@inline
def mix(key: int | np.uint64) -> np.uint64:
    """Scramble 64 bits."""
    bits = np.uint64(key)
    bits = (bits ^ bits >> np.uint64(30)) * _FIRST
    bits = (bits ^ bits >> np.uint64(27)) * _SECOND
    return bits ^ bits >> np.uint64(31)


@inline
def next_bits(state: np.ndarray) -> np.uint64:
    state[0] += _STEP
    return mix(state[0])


@inline
def next_uniform(state: np.ndarray) -> np.float32:
    """Uniform in [0, 1)."""
    return np.float32(np.int64(next_bits(state) >> np.uint64(40))) * np.float32(2.0**-24)
