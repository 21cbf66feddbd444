"""Mirror: keeps an engine's board equal to one of ours, with as few commands as it can."""

from collections.abc import Iterable
from typing import NamedTuple

from iku.gtp.client import GtpClient
from iku.rules.board import Board
from iku.rules.moves import BLACK, Colour, point_name

_Moves = list[list[int]]


class _Start(NamedTuple):
    """What must be unchanged for the engine's moves to be worth keeping."""

    engine_starts: int
    size: int
    komi: float
    setup: _Moves


class Mirror:
    def __init__(self, client: GtpClient) -> None:
        self._client = client
        self._start: _Start | None = None
        self._moves: _Moves = []

    def show(self, board: Board) -> None:
        """Bring the engine to this position, history included. Raises EngineRefusal if it will not go there."""
        client, moves = self._client, board.move_rows.tolist()
        if not client.running:
            client.exchange(["protocol_version"])
        start = _Start(client.starts, board.size, board.komi, board.setup_rows.tolist())
        before, self._start = self._start, None
        kept = self._take_back(moves) if start == before else None
        client.ask_all((self._set_up(start) if kept is None else []) + _plays(moves[kept:], board.size))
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
        commands = [f"boardsize {start.size}", "clear_board", f"komi {start.komi:g}"]
        is_handicap = len(start.setup) > 1 and all(colour == BLACK for colour, _ in start.setup)
        if is_handicap and self._client.knows("set_free_handicap"):
            return [*commands, "set_free_handicap " + " ".join(point_name(p, start.size) for _, p in start.setup)]
        return commands + _plays(start.setup, start.size)


def _plays(moves: Iterable[list[int]], size: int) -> list[str]:
    return [f"play {Colour(colour).letter} {point_name(point, size)}" for colour, point in moves]
