"""Grid: the empty board of one game and size, and the names of its points. Imports nothing heavy.

Every grid lies in a square array, in which a point is `row * width + column`. In Hex and Havannah each row is shifted
half a cell to the right of the one above. Havannah leaves out the two far corners of that rhombus.
"""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from string import ascii_lowercase
from typing import ClassVar

from iku.errors import IkuError
from iku.rules.moves import (
    BLACK,
    MAX_SIZE,
    MIN_SIZE,
    PASS,
    RESIGN,
    SPECIAL_NAMES,
    SWAP_PIECES,
    SWAP_SIDES,
    WHITE,
    Colour,
    parse_point,
    point_name,
)


@dataclass(frozen=True)
class Grid:
    """Go's, and the base of the others. `grid_of` makes them."""

    size: int
    kind: ClassVar[str] = "go"
    sizes: ClassVar[range] = range(MIN_SIZE, MAX_SIZE + 1)
    usual_size: ClassVar[int] = 19
    first: ClassVar[Colour] = BLACK
    special_moves: ClassVar[tuple[int, ...]] = (PASS,)
    """The moves without a point that a game may hold."""

    @property
    def width(self) -> int:
        return self.size

    @property
    def points(self) -> Sequence[int]:
        """Those of the array's points that are on the board."""
        return range(self.width**2)

    def name(self, point: int) -> str:
        return point_name(point, self.size)

    def parse(self, text: str) -> int:
        """Read a point, a special move or `resign`, in any case. Raises IkuError for anything else."""
        return parse_point(text, self.size)

    def __str__(self) -> str:
        return f"{self.size}x{self.size}"


@dataclass(frozen=True)
class HexGrid(Grid):
    """A letter names the column and a number the row, with `a1` at the top left. Black joins top and bottom."""

    kind = "hex"
    sizes = range(MIN_SIZE, 20)
    usual_size = 11
    special_moves: ClassVar[tuple[int, ...]] = (RESIGN, SWAP_PIECES, SWAP_SIDES)

    def name(self, point: int) -> str:
        row, column = divmod(int(point), self.size)
        return SPECIAL_NAMES[point] if point < 0 else f"{ascii_lowercase[column]}{row + 1}"

    def parse(self, text: str) -> int:
        point = _points_by_name(self).get(re.sub(r"(?<=[a-z])0(?=[1-9]$)", "", text.strip().lower()))
        if point is None:
            corners = f"{self.name(self.points[0])} to {self.name(self.points[-1])}"
            raise IkuError(f"{text!r} is no cell of a {self} {self.kind.title()} board: use {corners}")
        return point

    def swapped(self, point: int) -> int:
        """Where the first stone stands after SWAP_PIECES has changed its colour."""
        return point % self.size * self.size + point // self.size


@dataclass(frozen=True)
class HavannahGrid(HexGrid):
    """A letter names the row. A number names a line that runs down and to the left, as in HavannahGui and Castro."""

    counts_in_rows: bool = False
    """Whether the number is instead the cell's place in its row, as on Little Golem."""
    kind = "havannah"
    sizes = range(3, 11)
    usual_size = 8
    first = WHITE
    special_moves = (RESIGN, SWAP_PIECES)

    @property
    def width(self) -> int:
        return 2 * self.size - 1

    @functools.cached_property
    def points(self) -> Sequence[int]:
        reach = self.size - 1
        return tuple(point for point in range(self.width**2) if reach <= sum(divmod(point, self.width)) <= 3 * reach)

    def name(self, point: int) -> str:
        if point < 0:
            return "swap" if point == SWAP_PIECES else SPECIAL_NAMES[point]
        row, column = divmod(int(point), self.width)
        lean = min(row, self.size - 1) if self.counts_in_rows else row
        return f"{ascii_lowercase[row]}{column + lean - self.size + 2}"

    def swapped(self, point: int) -> int:
        return point

    def __str__(self) -> str:
        return f"size-{self.size}"


GRIDS: dict[str, type[Grid]] = {grid.kind: grid for grid in (Grid, HexGrid, HavannahGrid)}
KINDS = tuple(GRIDS)


def grid_of(kind: str, size: int | None = None) -> Grid:
    """A game's grid, by default of its usual size. Raises IkuError if there is none."""
    if kind not in KINDS:
        raise IkuError(f"{kind!r} is no kind of game: use {', '.join(KINDS)}")
    sizes = GRIDS[kind].sizes
    if size is not None and not (isinstance(size, Integral) and size in sizes):
        game = "" if kind == "go" else f", as {kind.title()} needs"
        raise IkuError(f"board size {size} is not a whole number from {sizes[0]} to {sizes[-1]}{game}")
    return _grid(kind, GRIDS[kind].usual_size if size is None else int(size))


@functools.cache
def _grid(kind: str, size: int) -> Grid:
    return GRIDS[kind](size)


@functools.cache
def _points_by_name(grid: HexGrid) -> dict[str, int]:
    swaps = {"swap": SWAP_PIECES, "swap-pieces": SWAP_PIECES}
    return swaps | {grid.name(point): point for point in (*grid.points, *grid.special_moves)}
