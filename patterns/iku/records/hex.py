"""What a Hex record needs of the rules: cell names, symmetry, and which moves can follow one another."""

import re

import numpy as np

from iku.rules.moves import RESIGN, SPECIAL_NAMES, SWAP_PIECES, SWAP_SIDES

_WORDS = {"resign": RESIGN, "forfeit": RESIGN, "swap-pieces": SWAP_PIECES, "swap-sides": SWAP_SIDES}


def cell_name(point: int, size: int) -> str:
    """Such as `c2`, with `a1` at the top left."""
    return SPECIAL_NAMES[point] if point < 0 else f"{chr(ord('a') + point % size)}{point // size + 1}"


def parse_cell(text: str, size: int) -> int | None:
    """Read `c2`, Little Golem's `cb` or a special move, in lower case. None if it is none of those."""
    match = re.fullmatch(r"([a-z])(?:([0-9]{1,2})|([a-z]))", text)
    if not match:
        return _WORDS.get(text)
    column, row = ord(match[1]) - ord("a"), int(match[2]) - 1 if match[2] else ord(match[3]) - ord("a")
    return row * size + column if column < size and 0 <= row < size else None


def cell_images(size: int) -> np.ndarray:
    """Where each cell goes under the identity and the half turn, the symmetries that keep each colour's edges."""
    cells = np.arange(size * size)
    return np.array([cells, cells[::-1]])


def legal_length(size: int, setup: np.ndarray, moves: np.ndarray) -> tuple[int, str]:
    """How many moves are legal, and what is wrong with the next."""
    occupied, points = set(setup[:, 1].tolist()), moves[:, 1].tolist()
    for index, point in enumerate(points):
        if index and points[index - 1] == RESIGN:
            return index, "it follows a resignation"
        if point in occupied:
            return index, "the cell is occupied"
        if point >= 0:
            occupied.add(point)
        elif point != RESIGN and (index != 1 or point not in (SWAP_PIECES, SWAP_SIDES)):
            return index, "Hex has no pass, and a swap only as its second move"
        elif point == SWAP_PIECES:
            occupied = {cell % size * size + cell // size for cell in occupied}
    return len(points), ""
