"""Positional superko for many moves at once."""

import numpy as np

from iku.rules.board import Board
from iku.rules.moves import Colour


def repeating(board: Board, colour: Colour, points: np.ndarray) -> np.ndarray:
    """Which of these legal points would bring back an earlier position."""
    repeats = np.zeros(len(points), np.bool_)
    # An earlier position can only hold a stone on a point that has had one.
    used = np.zeros(board.size**2 + 1, np.bool_)
    used[board.move_rows[:, 1]] = used[board.setup_rows[:, 1]] = True
    for index in np.flatnonzero(used[points]):
        repeats[index] = board.repeats(colour, int(points[index]))
    return repeats
