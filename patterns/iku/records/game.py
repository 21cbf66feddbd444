"""Game: one record."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from iku.errors import IkuError
from iku.rules.board import Board, as_moves, move_rows
from iku.rules.moves import BLACK, DEFAULT_KOMI, WHITE, Colour, Move
from iku.rules.symmetry import point_images, transform_rows


@dataclass(frozen=True, eq=False, kw_only=True)
class Game:
    """A record's main line. Readers and `from_board` make games whose moves are all legal, and kernels trust that.

    `setup_rows` and `move_rows` are int16 arrays with one row of (colour, point) each.
    """

    size: int
    move_rows: np.ndarray
    setup_rows: np.ndarray = field(default_factory=lambda: move_rows([]))
    kind: str = "go"
    komi: float | None = None
    handicap: int = 0
    first: Colour | None = None
    """Who is to move after the set-up, where the record says so."""
    info: Mapping[str, str] = field(default_factory=dict)
    """Root properties by their SGF names: PB, PW, BR, WR, RE, DT, EV, RU and so on."""
    source: str = ""
    """The file, with `#index` for a game of a collection."""
    cut: str = ""
    """Why the record's later moves were dropped, if they were."""

    @classmethod
    def from_board(cls, board: Board, info: Mapping[str, str] | None = None) -> "Game":
        return cls(
            size=board.size,
            move_rows=board.move_rows,
            setup_rows=board.setup_rows,
            komi=board.komi,
            handicap=board.handicap,
            first=board.first,
            info=info or {},
        )

    @property
    def moves(self) -> tuple[Move, ...]:
        return as_moves(self.move_rows)

    def board(self, moves: int | None = None) -> Board:
        """The position after so many moves; by default after all of them."""
        if self.kind != Board.kind:
            raise IkuError(f"{self.source or 'this'} is a {self.kind} record, and only Go can be played")
        if moves is not None and not 0 <= moves <= len(self.move_rows):
            raise IkuError(f"there is no position after {moves} moves: the game has {len(self.move_rows)}")
        black, white = (self.setup_rows[self.setup_rows[:, 0] == colour, 1].tolist() for colour in (BLACK, WHITE))
        first = Colour(self.move_rows[0, 0]) if len(self.move_rows) else self.first
        board = Board(self.size, komi=self.komi_or_default, black=black, white=white, first=first)
        board.handicap = self.handicap
        board.extend(self.move_rows[:moves])
        return board

    @property
    def komi_or_default(self) -> float:
        return DEFAULT_KOMI if self.komi is None else self.komi

    def transformed(self, symmetry: int) -> "Game":
        """The game under one of the board's eight symmetries."""
        setup, moves = (transform_rows(rows, self.size, symmetry) for rows in (self.setup_rows, self.move_rows))
        return replace(self, setup_rows=setup, move_rows=moves)

    @cached_property
    def fingerprint(self) -> int:
        """64 bits that are equal for games with the same stones and moves, up to symmetry. Checkpoints store them."""
        symmetries = 8 if self.kind == "go" else 1
        images = point_images(self.size)[:symmetries]
        setup, moves = (
            (np.where(rows[:, 1] < 0, rows[:, 1], images[:, rows[:, 1]]) * 4 + rows[:, 0]).astype("<i2")
            for rows in (self.setup_rows, self.move_rows)
        )
        least = min(row.tobytes() for row in np.hstack([np.sort(setup), moves]))
        header = f"{self.kind} {self.size} {len(self.setup_rows)} ".encode()
        return int.from_bytes(hashlib.blake2b(header + least, digest_size=8).digest(), "little")
