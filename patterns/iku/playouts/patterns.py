"""The 3x3 patterns of playouts: their codes, and the classes that symmetry sorts them into.

A *code* is `placement * 3**8 + sum(digit * 3**k)` over the neighbours k in reading order. A digit is 0 for an empty or
off-board point, 1 for the mover and 2 for the opponent. The 25 *placements* are the points of a 5x5 board, whose middle
line stands for every line from the third inwards. Stored tables hold a value for each class, in order of least code.
"""

import functools
from typing import NamedTuple

import numpy as np

from iku.rules.symmetry import point_images

SHAPES, PLACEMENTS = 3**8, 25
CODES = PLACEMENTS * SHAPES
NEIGHBOURS = tuple((down, across) for down in (-1, 0, 1) for across in (-1, 0, 1) if down or across)
SIDES, CORNERS = [1, 3, 4, 6], [0, 2, 5, 7]
EMPTY, OWN, ENEMY, OFF_BOARD = range(4)
_POWERS = 3 ** np.arange(8)


class Patterns(NamedTuple):
    """Every code that can occur. The first five arrays run in parallel."""

    codes: np.ndarray
    neighbours: np.ndarray
    """Eight of EMPTY, OWN, ENEMY and OFF_BOARD for each."""
    swapped: np.ndarray
    """The index here of the same stones as the opponent sees them."""
    classes: np.ndarray
    eyes: np.ndarray
    examples: np.ndarray
    """For each class, the index of its least code."""


@functools.cache
def all_patterns() -> Patterns:
    digits = (np.arange(SHAPES)[:, None] // _POWERS % 3).astype(np.int8)
    outside = np.array(
        [[not (0 <= p // 5 + down < 5 and 0 <= p % 5 + across < 5) for down, across in NEIGHBOURS] for p in range(25)]
    )
    placements, shapes = np.nonzero(outside @ (digits > 0).T == 0)
    codes = placements * SHAPES + shapes
    neighbours = np.where(outside[placements], np.int8(OFF_BOARD), digits[shapes])
    images = []
    for board, window in zip(point_images(5).astype(int), point_images(3), strict=True):
        moved = np.delete(window - (window > 4), 4)
        images.append(board[placements] * SHAPES + (digits @ _POWERS[moved])[shapes])
    _, examples, classes = np.unique(np.min(images, axis=0), return_index=True, return_inverse=True)
    swapped = np.searchsorted(codes, placements * SHAPES + (-digits % 3 @ _POWERS)[shapes])
    walled = (neighbours[:, SIDES] % 2 == 1).all(axis=1)
    eyes = walled & ((neighbours[:, CORNERS] == ENEMY).sum(axis=1) + outside[placements].any(axis=1) < 2)
    return Patterns(codes, neighbours, swapped, classes, eyes, examples)


def class_count() -> int:
    return len(all_patterns().examples)


@functools.cache
def classes_by_code() -> np.ndarray:
    """`[colour - 1, code]` is the class for that mover, of a code whose digits are 1 for Black and 2 for White."""
    patterns, table = all_patterns(), np.zeros((2, CODES), np.int16)
    table[:, patterns.codes] = patterns.classes, patterns.classes[patterns.swapped]
    return table


def placements(size: int) -> np.ndarray:
    """The placement of each point. The middle line of a 3x3 board counts as the second from the top or the left."""
    line = np.arange(size)
    lines = np.select([line == 0, line == size - 1, line == 1, line == size - 2], [0, 4, 1, 3], 2)
    return (lines[:, None] * 5 + lines).ravel()
