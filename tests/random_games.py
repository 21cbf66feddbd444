"""Seeded random games of Go, which play anything legal and so reach many captures and kos."""

import random

from iku.records.game import Game
from iku.rules.board import Board
from iku.rules.moves import PASS


def random_board(seed, size=9, moves=100, **options):
    rng, board = random.Random(seed), Board(size, **options)
    for _ in range(moves):
        points = board.legal_points().tolist()
        board.play(board.to_move, rng.choice(points) if points and rng.random() > 0.02 else PASS)
    return board


def random_game(seed, size=9, moves=100, **info):
    return Game.from_board(random_board(seed, size, moves), info)
