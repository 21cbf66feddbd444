"""Mirror: keeps an engine's board equal to one of ours, with as few commands as it can."""

from collections.abc import Iterable
from typing import NamedTuple

from iku.gtp.client import GtpClient
from iku.rules.board import Board
from iku.rules.grids import Grid, grid_of
from iku.rules.moves import BLACK, RESIGN, SWAP_PIECES, Colour

_Moves = list[list[int]]


class _Start(NamedTuple):
    """What must be unchanged for the engine's moves to be worth keeping."""

    engine_starts: int
    grid: Grid
    swap: bool
    komi: float
    setup: _Moves


class Mirror:
    def __init__(self, client: GtpClient) -> None:
        self._client = client
        self._start: _Start | None = None
        self._moves: _Moves = []

    def show(self, board: Board) -> None:
        """Bring the engine to this position, history included. Raises EngineRefusal if it will not go there."""
        client, moves = self._client, _moves_to_send(board)
        if not client.running:
            client.exchange(["protocol_version"])
        grid = grid_of(board.kind, board.size)
        # An engine cannot tell a stone that stands for a swap from a first stone, so the rule must be switched off.
        swap = board.swap and moves[:2] == board.move_rows[:2].tolist()
        start = _Start(client.starts, grid, swap, board.komi, board.setup_rows.tolist())
        before, self._start = self._start, None
        kept = self._take_back(moves) if start == before else None
        client.ask_all((self._set_up(start) if kept is None else []) + _plays(moves[kept:], grid))
        self._start, self._moves = start, moves

    def played(self, colour: Colour, point: int) -> None:
        """Note a move that the engine made on its own board, by `genmove`."""
        self._moves.append([int(colour), point])

    def forget(self) -> None:
        """The engine's board is in doubt, so `show` must begin from an empty one."""
        self._start = None

    def _take_back(self, moves: _Moves) -> int | None:
        """Undo the engine's moves that are not among these, and say how many remain; None if it must start over."""
        if moves[: len(self._moves)] == self._moves:
            return len(self._moves)
        shared = next((i for i, move in enumerate(moves) if move != self._moves[i]), len(moves))
        surplus = len(self._moves) - shared
        if surplus > shared or not self._client.knows("undo"):
            return None
        return shared if all(reply.ok for reply in self._client.exchange(["undo"] * surplus)) else None

    def _set_up(self, start: _Start) -> list[str]:
        if start.grid.kind != "go":
            return self._set_up_connection(start) + _plays(start.setup, start.grid)
        commands = [f"boardsize {start.grid.size}", "clear_board", f"komi {start.komi:g}"]
        is_handicap = len(start.setup) > 1 and all(colour == BLACK for colour, _ in start.setup)
        if is_handicap and self._client.knows("set_free_handicap"):
            return [*commands, "set_free_handicap " + " ".join(start.grid.name(p) for _, p in start.setup)]
        return commands + _plays(start.setup, start.grid)

    def _set_up_connection(self, start: _Start) -> list[str]:
        """An engine that was made for HexGui needs two numbers, and may know no more than that program sends."""
        size, is_hex = start.grid.size, start.grid.kind == "hex"
        optional = ["clear_board", f"{'param_game allow_swap' if is_hex else 'swap'} {start.swap:d}"]
        known = [command for command in optional if self._client.knows(command.split()[0])]
        return [f"boardsize {size} {size}" if is_hex else f"boardsize {size}", *known]


def _moves_to_send(board: Board) -> _Moves:
    """Hex engines disagree on what a swap does, so they get the stone that it leaves, as HexGui sends it."""
    moves = [move for move in board.move_rows.tolist() if move[1] != RESIGN]
    if board.kind != "hex":
        return moves
    if len(moves) > 1 and moves[1][1] == SWAP_PIECES:
        row, column = divmod(moves[0][1], board.size)
        moves[0] = [moves[1][0], column * board.size + row]
    return [move for move in moves if move[1] >= 0]


def _plays(moves: Iterable[list[int]], grid: Grid) -> list[str]:
    return [f"play {Colour(colour).letter} {grid.name(point)}" for colour, point in moves]
