"""ConnectionBoard: the Board of Hex and Havannah."""

import numpy as np

from iku.compiled.kernels import Record, copy_record
from iku.errors import IkuError, IllegalMove
from iku.rules import connection
from iku.rules.board import OFF_BOARD, SYMBOLS, Board, as_moves, move_rows
from iku.rules.diagrams import text_board
from iku.rules.grids import Grid, HexGrid
from iku.rules.moves import BLACK, RESIGN, SWAP_PIECES, SWAP_SIDES, WHITE, Colour


class ConnectionBoard(Board):
    """What `Board(kind="hex")` and `Board(kind="havannah")` make. Its kernels' state is `links`.

    There is no pass. The game ends with a winning shape, a resignation, or in Havannah a full board.
    """

    grid: HexGrid
    links: Record

    @property
    def state(self) -> Record:
        raise IkuError(f"this player or method knows only Go, and the game is {self.kind.title()}")

    @property
    def to_move(self) -> Colour:
        last = self.last_move
        return self.first if last is None else last.colour if last.point == SWAP_SIDES else last.colour.opponent

    @property
    def can_swap(self) -> bool:
        return self.swap and _may_be_swapped(self.setup_rows, self.move_rows)

    @property
    def winner(self) -> Colour | None:
        if self.links["winner"]:
            return Colour(self.links["winner"])
        last = self.last_move
        return last.colour.opponent if last and last.point == RESIGN else None

    @property
    def winning_shape(self) -> str | None:
        """`connection` in Hex; `bridge`, `fork` or `ring` in Havannah; None while there is none."""
        return connection.SHAPES.get(int(self.links["shape"]))

    @property
    def is_over(self) -> bool:
        return self.winner is not None or not self.links["empty_count"]

    @property
    def hash(self) -> int:
        return int(self.links["hash"])

    @property
    def stones(self) -> np.ndarray:
        colours = self.links["colour"][self.links["cell"][: self.width**2]]
        return np.minimum(colours, OFF_BOARD).reshape(self.width, self.width)

    def legal_points(self, colour: Colour | None = None) -> np.ndarray:
        return np.flatnonzero((self.stones == connection.EMPTY) & (not self.is_over))

    def repeats(self, colour: Colour, point: int | str) -> bool:
        return False

    def area(self) -> np.ndarray:
        raise IkuError(f"{self.kind.title()} is not counted: ask the board for its winner")

    def __copy__(self) -> "ConnectionBoard":
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__, links=copy_record(self.links))
        return other

    def __str__(self) -> str:
        layout, stones, last = text_board(self.grid), self.stones.ravel(), self.last_stone
        lines = [list(line) for line in layout.lines]
        for point, (line, place) in layout.places.items():
            lines[line][place] = SYMBOLS[stones[point]]
            if point == last:
                lines[line][place - 1], lines[line][place + 1] = "()"
        return "\n".join("".join(line).rstrip() for line in lines)

    @property
    def last_stone(self) -> int | None:
        if self.move_rows[-1:, 1].tolist() == [SWAP_PIECES]:
            return self.grid.swapped(int(self.move_rows[0, 1]))
        return super().last_stone

    def _extend(self, rows: np.ndarray) -> None:
        self.links, played, fault = replay(self.grid, self.links, self.setup_rows, self.move_rows, rows, swap=self.swap)
        self.move_rows = np.concatenate([self.move_rows, rows[:played]])
        if fault:
            colour, point = as_moves(rows)[played]
            name = self.name(point) if point < 0 or point in self.grid.points else f"point {point}"
            raise IllegalMove(f"{colour.name.title()} cannot play {name}: {fault}")

    def _restart(self, rows: np.ndarray) -> None:
        # A swap that was played stays, even if the rule has been switched off since.
        self.links = replay(self.grid, start(self.grid, self.setup_rows), self.setup_rows, rows[:0], rows)[0]
        self.move_rows = rows


def start(grid: Grid, setup: np.ndarray) -> Record:
    """The state with set-up stones on distinct points of the array. Raises IkuError if no game could reach it."""
    state = connection.new_state(grid)
    if len(setup):
        if not state["cell"][setup[:, 1]].all():
            raise IkuError("a set-up stone is off the board")
        alone = [copy_record(state), copy_record(state)]
        for colour, own in zip((BLACK, WHITE), alone, strict=True):
            connection.set_up(own, setup[setup[:, 0] == colour])
        if all(own["winner"] for own in alone):
            raise IkuError("the set-up stones win for both colours")
        connection.set_up(state, setup)
    return state


def replay(
    grid: Grid, state: Record, setup: np.ndarray, earlier: np.ndarray, rows: np.ndarray, *, swap: bool = True
) -> tuple[Record, int, str]:
    """Play rows on the state that `earlier` ones led to. Returns the state, how many were legal, and the fault."""
    assert isinstance(grid, HexGrid)
    done, history = 0, np.concatenate([earlier, rows])
    while done < len(rows):
        before, (colour, point) = history[: len(earlier) + done], rows[done].tolist()
        if len(before) and before[-1, 1] == RESIGN:
            return state, done, "it follows a resignation"
        if point >= 0:
            stones = rows[done:][np.logical_and.accumulate(rows[done:, 1] >= 0)]
            played = connection.replay(state, stones)
            if played < len(stones):
                cause = "the cell is occupied" if state["cell"][stones[played, 1]] else "the cell is off the board"
                return state, done + played, "the game is over" if state["winner"] else cause
            done += played
            continue
        if point not in grid.special_moves:
            return state, done, f"{grid.kind.title()} has no such move"
        if point != RESIGN and not swap:
            return state, done, "this game is played without the swap rule"
        if point != RESIGN and not (_may_be_swapped(setup, before) and before[0, 0] != colour):
            return state, done, "only the first stone of a game can be swapped, at once and by the other side"
        if point == SWAP_PIECES:
            state = start(grid, move_rows([(colour, grid.swapped(int(before[0, 1])))]))
        done += 1
    return state, done, ""


def open_cells(board: Board, moves: np.ndarray) -> np.ndarray:
    """For each of some legal rows, whether a stone could go on each point before it. They are played on the board."""
    cells = np.zeros((len(moves), board.width**2), bool)
    for row, move in zip(cells, moves.tolist(), strict=True):
        row[board.legal_points()] = True
        board.play(*move)
    return cells


def _may_be_swapped(setup: np.ndarray, moves: np.ndarray) -> bool:
    return not len(setup) and len(moves) == 1 and bool(moves[0, 1] >= 0)
