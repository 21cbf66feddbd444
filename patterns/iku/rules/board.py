"""Board: a position and the moves that led to it."""

import copy
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from iku.compiled.kernels import Record, copy_record
from iku.errors import IkuError, IllegalMove
from iku.rules import go
from iku.rules.grids import grid_of
from iku.rules.moves import (
    BLACK,
    COLUMNS,
    DEFAULT_KOMI,
    MAX_MOVES,
    PASS,
    WHITE,
    Colour,
    Move,
    handicap_points,
    parse_colour,
)

SYMBOLS = ".XO"
OFF_BOARD = 3
"""What `Board.stones` holds where the array reaches past a Havannah board."""


def move_rows(moves: Iterable[tuple[int, int]] | np.ndarray) -> np.ndarray:
    """Moves as kernels take them: a new array with one int16 row of (colour, point) each."""
    return np.array(moves if isinstance(moves, np.ndarray) else list(moves), np.int16, order="C").reshape(-1, 2)


def checked_rows(name: str, given: np.ndarray, lowest: int, highest: int) -> np.ndarray:
    try:
        rows = np.asarray(given)
    except ValueError:
        raise IkuError(f"{name} must be rows of equal length: (colour, point)") from None
    if not rows.size:
        return move_rows([])
    if rows.shape[1:] != (2,) or rows.dtype.kind not in "iu":
        raise IkuError(f"{name} must be rows of two whole numbers: (colour, point)")
    colours, points = rows[:, 0], rows[:, 1]
    if colours.min() < 1 or colours.max() > 2:
        raise IkuError(f"{name} holds a colour that is neither BLACK (1) nor WHITE (2)")
    if points.min() < lowest or points.max() > highest:
        raise IkuError(f"{name} holds a point outside {lowest} to {highest}")
    return move_rows(rows)


def as_moves(rows: np.ndarray) -> tuple[Move, ...]:
    return tuple(Move(Colour(colour), point) for colour, point in rows.tolist())


class Board:
    """A position of Go, Hex or Havannah, with its history. Either colour may move at any time.

    A point is a name such as `"Q16"`, or the index `row * width + column` with row 0 at the top. In Go, suicide and
    simple ko are refused. Superko is not enforced, since real records break it: ask `repeats`.
    """

    kind = "go"

    def __new__(cls, *arguments: Any, kind: str = "go", **settings: Any) -> "Board":
        if kind != "go" and cls is Board:
            from iku.rules.connection_board import ConnectionBoard

            return super().__new__(ConnectionBoard)
        return super().__new__(cls)

    def __init__(
        self,
        size: int | None = None,
        *,
        kind: str = "go",
        swap: bool = False,
        komi: float = DEFAULT_KOMI,
        handicap: int = 0,
        black: Iterable[int | str] = (),
        white: Iterable[int | str] = (),
        first: Colour | None = None,
    ) -> None:
        """`black` and `white` are set-up stones; `handicap` places GTP's fixed stones unless `black` is given.

        `first` is the colour to move: by default the game's first, unless only that colour has stones. `size` is by
        default 19 in Go, 11 in Hex, and in Havannah a side of 8. `swap` lets the second player take the first's stone.
        """
        self.grid = grid_of(kind, size)
        if handicap if kind != "go" else swap:
            raise IkuError(f"{kind.title()} has no {'swap rule' if kind == 'go' else 'handicap stones'}")
        if not math.isfinite(komi):
            raise IkuError(f"komi {komi} is no number of points")
        self.kind, self.size, self.width, self.swap = kind, self.grid.size, self.grid.width, swap
        self.komi, self.handicap = float(komi) if kind == "go" else 0.0, handicap
        black, white = list(black), list(white)
        if handicap not in (0, 1) and not black:
            black = list(handicap_points(handicap, self.size))
        stones = [(colour, self.point(p)) for colour, points in ((BLACK, black), (WHITE, white)) for p in points]
        if len({point for _, point in stones if point >= 0}) < len(stones):
            raise IkuError("set-up stones must stand on distinct points of the board")
        self.setup_rows = move_rows(stones)
        self.first = Colour(first or (self.grid.first if bool(black) == bool(white) else WHITE if black else BLACK))
        self._restart(move_rows([]))

    @classmethod
    def from_diagram(
        cls, diagram: str, *, kind: str = "go", komi: float = DEFAULT_KOMI, first: Colour | None = None
    ) -> "Board":
        """A set-up position from rows of `X` (Black), `O` (White) and `.`; spaces are ignored."""
        rows = ["".join(line.upper().split()) for line in diagram.splitlines() if line.strip()]
        if kind == "havannah" and len(rows) % 2 == 0:
            raise IkuError(f"a Havannah diagram has an odd number of rows, not {len(rows)}")
        for index, row in enumerate(rows):
            length = len(rows) - (abs(index - len(rows) // 2) if kind == "havannah" else 0)
            if len(row) != length or set(row) - set(SYMBOLS):
                raise IkuError(f"diagram row {row!r} is not {length} of X, O and .")
        grid = grid_of(kind, len(rows[0]) if rows else 0)
        symbols = dict(zip(grid.points, "".join(rows), strict=True))
        black, white = ([point for point, symbol in symbols.items() if symbol == stone] for stone in "XO")
        return cls(grid.size, kind=kind, komi=komi, black=black, white=white, first=first or grid.first)

    def point(self, point: int | str) -> int:
        """The index of a point, pass or swap, given by name or index. Raises IkuError for anything else."""
        grid = self.grid
        index = grid.parse(point) if isinstance(point, str) else point
        if not isinstance(index, int | np.integer) or int(index) not in (
            grid.special_moves if index < 0 else grid.points
        ):
            other = "a pass" if self.kind == "go" else "a swap"
            raise IkuError(f"{point!r} is neither a point of a {grid} board nor {other}")
        return int(index)

    def name(self, point: int) -> str:
        return self.grid.name(point)

    def mover(self, colour: Colour | str | None) -> Colour:
        """The colour given, or else the one whose turn it is."""
        if colour is None:
            return self.to_move
        if isinstance(colour, str) or colour not in (BLACK, WHITE):
            return parse_colour(str(colour))
        return Colour(colour)

    @property
    def state(self) -> Record:
        """What Go's kernels take."""
        return self._state

    @property
    def moves(self) -> tuple[Move, ...]:
        return as_moves(self.move_rows)

    @property
    def last_move(self) -> Move | None:
        return as_moves(self.move_rows[-1:])[0] if len(self.move_rows) else None

    @property
    def last_stone(self) -> int | None:
        """The point on which the last move put a stone, if it did."""
        return int(self.move_rows[-1, 1]) if len(self.move_rows) and self.move_rows[-1, 1] >= 0 else None

    @property
    def to_move(self) -> Colour:
        return Colour(3 - self.move_rows[-1, 0]) if len(self.move_rows) else self.first

    @property
    def can_swap(self) -> bool:
        return False

    @property
    def winner(self) -> Colour | None:
        """Who has won at Hex or Havannah. A game of Go has to be counted."""
        return None

    @property
    def is_over(self) -> bool:
        """In Go, whether the last two moves were passes."""
        return self.move_rows[-2:, 1].tolist() == [PASS, PASS]

    @property
    def hash(self) -> int:
        """A 64-bit hash of the stones."""
        return int(self.state["hash"])

    @property
    def stones(self) -> np.ndarray:
        """A width x width array: 0 empty, 1 Black, 2 White, 3 off the board."""
        return self.state["colour"][self.state["cell"][: self.size**2]].reshape(self.size, self.size)

    def prisoners(self, colour: Colour) -> int:
        """How many stones this colour has captured."""
        return int(self.state["prisoners"][self.mover(colour)])

    def liberties(self, point: int | str) -> int:
        """The liberties of the chain on a point; 0 if it is empty."""
        index = self.point(point)
        return 0 if index == PASS else int(self.state["liberties"][self.state["head"][self.state["cell"][index]]])

    def play(self, colour: Colour | str, point: int | str) -> None:
        """Play a stone, a pass or a swap. Raises IllegalMove, naming the cause, and then changes nothing."""
        self._extend(move_rows([(self.mover(colour), self.point(point))]))

    def extend(self, rows: np.ndarray) -> None:
        """Play rows of (colour, point). Stops at an illegal one and raises IllegalMove."""
        self._extend(checked_rows("a list of moves", rows, min(self.grid.special_moves), self.width**2 - 1))

    def _extend(self, rows: np.ndarray) -> None:
        if len(self.move_rows) + len(rows) > MAX_MOVES:
            raise IllegalMove(f"a game holds at most {MAX_MOVES:,} moves")
        hashes = np.empty(len(rows), np.uint64)
        played, fault = go.replay(self.state, rows, hashes)
        # Both arrays are replaced and never changed, so copies of the board can share them.
        self.move_rows: np.ndarray = np.concatenate([self.move_rows, rows[:played]])
        self._hashes: np.ndarray = np.concatenate([self._hashes, hashes[:played]])
        if fault:
            colour, point = as_moves(rows)[played]
            raise IllegalMove(f"{colour.name.title()} cannot play {self.name(point)}: {go.FAULTS[fault]}")

    def undo(self) -> Move:
        """Take back the last move and return it."""
        last = self.last_move
        if last is None:
            raise IkuError("there is no move to undo")
        self._restart(self.move_rows[:-1])
        return last

    def copy(self) -> "Board":
        return copy.copy(self)

    def snapshot(self) -> Callable[[], "Board"]:
        """A call that gives a copy of the board as it is now, whatever is played later. Until then it costs nothing."""
        rows = self.move_rows

        def restore() -> "Board":
            other = self.copy()
            other._restart(rows)
            return other

        return restore

    def __copy__(self) -> "Board":
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__, _state=copy_record(self.state))
        return other

    def legal_points(self, colour: Colour | None = None) -> np.ndarray:
        """The points where a stone may be played, under simple ko."""
        legal = np.empty(self.size**2, np.bool_)
        go.mark_legal(self.state, int(self.mover(colour)), legal)
        return np.flatnonzero(legal)

    def eyes(self, colour: Colour | None = None) -> np.ndarray:
        """A colour's one-point eyes."""
        eyes = np.empty(self.size**2, np.bool_)
        go.mark_eyes(self.state, int(self.mover(colour)), eyes)
        return np.flatnonzero(eyes)

    def repeats(self, colour: Colour, point: int | str) -> bool:
        """Whether a stone on an empty point would bring back an earlier position (positional superko)."""
        index = self.point(point)
        return index != PASS and np.uint64(go.hash_after(self.state, index, int(self.mover(colour)))) in self._hashes

    def area(self) -> np.ndarray:
        """A size x size array of who owns each point, every stone counting as alive: 0 neither, 1 Black, 2 White."""
        stones = np.pad(self.stones, 1, constant_values=go.EDGE)
        # Colours are bits here: each empty point gathers those that it can reach.
        reach, empty = np.where(stones == go.EDGE, 0, stones), stones[1:-1, 1:-1] == go.EMPTY
        inside = reach[1:-1, 1:-1]
        while True:
            spread = inside | (reach[:-2, 1:-1] | reach[2:, 1:-1] | reach[1:-1, :-2] | reach[1:-1, 2:]) * empty
            if (spread == inside).all():
                return inside % 3
            inside[:] = spread

    def score(self) -> float:
        """Black's lead by `area`, less komi."""
        area = self.area()
        return int((area == BLACK).sum()) - int((area == WHITE).sum()) - self.komi

    def __str__(self) -> str:
        """The board with coordinates, and the last move in brackets."""
        last = self.last_move
        letters = "   " + " ".join(COLUMNS[: self.size])
        lines = [letters]
        for row, stones in enumerate(self.stones):
            text = list(" " + " ".join(SYMBOLS[stone] for stone in stones) + " ")
            if last and last.point >= 0 and last.point // self.size == row:
                column = last.point % self.size
                text[2 * column], text[2 * column + 2] = "()"
            lines.append(f"{self.size - row:2}{''.join(text)}{self.size - row}")
        return "\n".join([*lines, letters])

    def __repr__(self) -> str:
        game = "" if self.kind == "go" else f" of {self.kind.title()},"
        return f"<Board{game} {self.grid}, {len(self.move_rows)} moves, {self.to_move.name.title()} to move>"

    def _repr_svg_(self) -> str:
        from iku.views.pictures import picture

        return picture(self)

    def _restart(self, rows: np.ndarray) -> None:
        self._state = go.new_state(self.size)
        if len(self.setup_rows) and (stuck := go.set_up(self.state, self.setup_rows)) >= 0:
            raise IkuError(f"the set-up stone on {self.name(stuck)} has no liberty")
        self.move_rows, self._hashes = rows[:0], np.array([self.hash], np.uint64)
        self._extend(rows)
