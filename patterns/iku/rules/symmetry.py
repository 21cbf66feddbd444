"""The eight symmetries of a square board."""

import functools

import numpy as np


@functools.cache
def point_images(size: int) -> np.ndarray:
    """`images[symmetry, point]` is where a point goes. Symmetry 0 is the identity."""
    grid = np.arange(size * size, dtype=np.int16).reshape(size, size)
    return np.array([np.rot90(side, turns).ravel() for side in (grid, grid.T) for turns in range(4)])


def transform_rows(rows: np.ndarray, size: int, symmetry: int) -> np.ndarray:
    """A copy of (colour, point) rows under a symmetry. Passes stay passes."""
    turned, stones = rows.copy(), rows[:, 1] >= 0
    turned[stones, 1] = point_images(size)[symmetry, rows[stones, 1]]
    return turned
