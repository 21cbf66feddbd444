"""Seeded random games that have all that a replay must cope with: set-up stones, passes, moves out of turn, kos."""

import functools

import numpy as np

from iku.records.game import Game
from iku.rules.board import Board
from iku.rules.moves import PASS


@functools.cache
def scrappy_game(size, moves, seed=0):
    rng = np.random.default_rng([size, seed])
    board = Board(size, black=[size + 1] * (size > 4), white=[size * size - 2] * (size > 4))
    for _ in range(moves):
        colour = board.to_move.opponent if rng.random() < 0.05 else board.to_move
        points = np.setdiff1d(board.legal_points(colour), board.eyes(colour))
        board.play(colour, int(rng.choice(points)) if len(points) and rng.random() > 0.03 else PASS)
    return Game.from_board(board)
