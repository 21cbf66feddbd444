"""Where the cells and coordinates of Hex and Havannah stand, on the lattice and in text. Imports nothing heavy."""

import functools
from string import ascii_lowercase
from typing import NamedTuple

from iku.rules.grids import Grid


class Label(NamedTuple):
    """A coordinate, on a cell of the lattice just off the board."""

    text: str
    row: int
    column: int


class TextBoard(NamedTuple):
    lines: tuple[str, ...]
    """Of equal length. They hold the coordinates, and spaces for the cells."""
    places: dict[int, tuple[int, int]]
    """Each point's line, and its place in that. There is room for a bracket on either side."""


def labels(grid: Grid) -> list[Label]:
    """Hex has them on all four sides. Havannah has each row's letter on its left, and each line's number above it."""
    size, width = grid.size, grid.width
    if grid.kind == "hex":
        letters = [Label(ascii_lowercase[i], row, i) for i in range(size) for row in (-1, size)]
        return letters + [Label(str(i + 1), i, column) for i in range(size) for column in (-1, size)]
    letters = [Label(ascii_lowercase[i], i, max(size - 1 - i, 0) - 1) for i in range(width)]
    return letters + [Label(str(i + 1), max(i - size, -1), min(size + i, width)) for i in range(width)]


@functools.cache
def text_board(grid: Grid) -> TextBoard:
    def place(row: int, column: int) -> tuple[int, int]:
        return row + 1, 2 * column + row + (3 if grid.kind == "hex" else 3 - grid.size)

    starts = []
    for text, row, column in labels(grid):
        line, start = place(row, column)
        starts.append((text, line, start - (len(text) - 1) * (column < 0)))
    length = max(start + len(text) for text, _, start in starts)
    lines = [[" "] * length for _ in range(max(line for _, line, _ in starts) + 1)]
    for text, line, start in starts:
        lines[line][start : start + len(text)] = text
    places = {point: place(*divmod(point, grid.width)) for point in grid.points}
    return TextBoard(tuple(map("".join, lines)), places)
