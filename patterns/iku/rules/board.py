"""Board: a Go position and the moves that led to it."""

import copy
import math
from collections.abc import Iterable

import numpy as np

from iku.compiled.kernels import copy_record
from iku.errors import IkuError, IllegalMove
from iku.rules import go
from iku.rules.moves import (
    BLACK,
    COLUMNS,
    DEFAULT_KOMI,
    MAX_MOVES,
    MAX_SIZE,
    MIN_SIZE,
    PASS,
    WHITE,
    Colour,
    Move,
    handicap_points,
    parse_colour,
    parse_point,
    point_name,
)

SYMBOLS = ".XO"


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


def check_size(size: int) -> None:
    if not isinstance(size, int | np.integer) or not MIN_SIZE <= size <= MAX_SIZE:
        raise IkuError(f"board size {size} is not a whole number from {MIN_SIZE} to {MAX_SIZE}")


class Board:
    """A Go position with its history. Either colour may move at any time; suicide and simple ko are refused.

    A point is a name such as `"Q16"`, or the index `row * size + column` with row 0 at the top. Superko is not
    enforced, since real records break it: ask `repeats`.
    """

    kind = "go"

    def __init__(
        self,
        size: int = 19,
        *,
        komi: float = DEFAULT_KOMI,
        handicap: int = 0,
        black: Iterable[int | str] = (),
        white: Iterable[int | str] = (),
        first: Colour | None = None,
    ) -> None:
        """`black` and `white` are set-up stones; `handicap` places GTP's fixed stones unless `black` is given.

        `first` is the colour to move: by default White if only Black has stones, else Black.
        """
        check_size(size)
        if not math.isfinite(komi):
            raise IkuError(f"komi {komi} is no number of points")
        self.size, self.komi, self.handicap = int(size), float(komi), handicap
        black, white = list(black), list(white)
        if handicap not in (0, 1) and not black:
            black = list(handicap_points(handicap, size))
        stones = [(colour, self.point(p)) for colour, points in ((BLACK, black), (WHITE, white)) for p in points]
        if len({point for _, point in stones} - {PASS}) < len(stones):
            raise IkuError("set-up stones must stand on distinct points of the board")
        self.setup_rows = move_rows(stones)
        self.first = Colour(first or (WHITE if black and not white else BLACK))
        self._restart(move_rows([]))

    @classmethod
    def from_diagram(cls, diagram: str, *, komi: float = DEFAULT_KOMI, first: Colour = BLACK) -> "Board":
        """A set-up position from rows of `X` (Black), `O` (White) and `.`; spaces are ignored."""
        rows = ["".join(line.upper().split()) for line in diagram.splitlines() if line.strip()]
        for row in rows:
            if len(row) != len(rows) or set(row) - set(SYMBOLS):
                raise IkuError(f"diagram row {row!r} is not {len(rows)} of X, O and .")
        black, white = ([i for i, symbol in enumerate("".join(rows)) if symbol == stone] for stone in "XO")
        return cls(len(rows), komi=komi, black=black, white=white, first=first)

    def point(self, point: int | str) -> int:
        """The index of a point or pass, given by name or index. Raises IkuError for anything else."""
        index = parse_point(point, self.size) if isinstance(point, str) else point
        if not isinstance(index, int | np.integer) or not PASS <= index < self.size**2:
            raise IkuError(f"{point!r} is neither a point of a {self.size}x{self.size} board nor a pass")
        return int(index)

    def name(self, point: int) -> str:
        return point_name(point, self.size)

    def mover(self, colour: Colour | str | None) -> Colour:
        """The colour given, or else the one whose turn it is."""
        if colour is None:
            return self.to_move
        if isinstance(colour, str) or colour not in (BLACK, WHITE):
            return parse_colour(str(colour))
        return Colour(colour)

    @property
    def moves(self) -> tuple[Move, ...]:
        return as_moves(self.move_rows)

    @property
    def last_move(self) -> Move | None:
        return as_moves(self.move_rows[-1:])[0] if len(self.move_rows) else None

    @property
    def to_move(self) -> Colour:
        return Colour(3 - self.move_rows[-1, 0]) if len(self.move_rows) else self.first

    @property
    def is_over(self) -> bool:
        """Whether the last two moves were passes."""
        return self.move_rows[-2:, 1].tolist() == [PASS, PASS]

    @property
    def hash(self) -> int:
        """A 64-bit hash of the stones."""
        return int(self.state["hash"])

    @property
    def stones(self) -> np.ndarray:
        """A size x size array: 0 empty, 1 Black, 2 White."""
        return self.state["colour"][self.state["cell"][: self.size**2]].reshape(self.size, self.size)

    def prisoners(self, colour: Colour) -> int:
        """How many stones this colour has captured."""
        return int(self.state["prisoners"][self.mover(colour)])

    def liberties(self, point: int | str) -> int:
        """The liberties of the chain on a point; 0 if it is empty."""
        index = self.point(point)
        return 0 if index == PASS else int(self.state["liberties"][self.state["head"][self.state["cell"][index]]])

    def play(self, colour: Colour | str, point: int | str) -> None:
        """Play a stone or a pass. Raises IllegalMove, naming the cause, and then changes nothing."""
        self._extend(move_rows([(self.mover(colour), self.point(point))]))

    def extend(self, rows: np.ndarray) -> None:
        """Play rows of (colour, point). Stops at an illegal one and raises IllegalMove."""
        self._extend(checked_rows("a list of moves", rows, PASS, self.size**2 - 1))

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

    def __copy__(self) -> "Board":
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__, state=copy_record(self.state))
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
        return f"<Board {self.size}x{self.size}, {len(self.move_rows)} moves, {self.to_move.name.title()} to move>"

    def _restart(self, rows: np.ndarray) -> None:
        self.state = go.new_state(self.size)
        if len(self.setup_rows) and (stuck := go.set_up(self.state, self.setup_rows)) >= 0:
            raise IkuError(f"the set-up stone on {self.name(stuck)} has no liberty")
        self.move_rows, self._hashes = rows[:0], np.array([self.hash], np.uint64)
        self._extend(rows)
