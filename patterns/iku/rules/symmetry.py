"""The symmetries of the boards."""

import functools

import numpy as np

from iku.rules.grids import Grid


@functools.cache
def point_images(size: int) -> np.ndarray:
    """`images[symmetry, point]` is where a point goes. Symmetry 0 is the identity."""
    grid = np.arange(size * size, dtype=np.int16).reshape(size, size)
    return np.array([np.rot90(side, turns).ravel() for side in (grid, grid.T) for turns in range(4)])


@functools.cache
def grid_images(grid: Grid) -> np.ndarray:
    """`point_images` for any game: Go has 8, Havannah 12, and Hex the 2 that keep each colour's edges."""
    if grid.kind == "go":
        return point_images(grid.size)
    same = np.arange(grid.width**2, dtype=np.int16)
    if grid.kind == "hex":
        return np.array([same, same[::-1]])
    points, middle, images = np.array(grid.points), grid.size - 1, np.tile(same, (12, 1))
    for image, (down, across) in zip(
        images, hexagonal_images(*np.array(np.divmod(points, grid.width)) - middle), strict=True
    ):
        image[points] = (down + middle) * grid.width + across + middle
    return images


def hexagonal_images(down: np.ndarray, across: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Steps on the hexagonal lattice, under its six turns and then under its six reflections."""
    turns = [(down, across)]
    for _ in range(5):
        turns.append((turns[-1][0] + turns[-1][1], -turns[-1][0]))
    return turns + [(across, down) for down, across in turns]


def transform_rows(rows: np.ndarray, grid: Grid, symmetry: int) -> np.ndarray:
    """A copy of (colour, point) rows under a symmetry. Passes stay passes."""
    turned, stones = rows.copy(), rows[:, 1] >= 0
    turned[stones, 1] = grid_images(grid)[symmetry, rows[stones, 1]]
    return turned
