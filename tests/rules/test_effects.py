import numpy as np

from iku.compiled.kernels import new_record
from iku.rules.board import Board
from iku.rules.effects import EFFECTS, measure_effects

FIELDS = ("captured", "saved", "liberties", "stones")


def by_playing(board, colour, point):
    after = board.copy()
    after.play(colour, point)
    stones, chain = after.stones, [divmod(point, board.size)]
    for row, column in chain:
        for beside in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if min(beside) >= 0 and max(beside) < board.size and stones[beside] == colour and beside not in chain:
                chain.append(beside)
    in_atari = sum(board.liberties(row * board.size + column) == 1 for row, column in chain)
    liberties = after.liberties(point)
    return after.prisoners(colour) - board.prisoners(colour), in_atari * (liberties > 1), liberties, len(chain)


def test_effects_equal_those_of_playing_the_move():
    rng, effects, most = np.random.default_rng(5), new_record(EFFECTS), np.zeros(4)
    for size in (3, 6):
        board = Board(size)
        for _ in range(120):
            colour, legal = board.to_move, board.legal_points().tolist()
            measure_effects(board.state, int(colour), effects)
            for point in range(size**2):
                expected = by_playing(board, colour, point) if point in legal else (0, 0, 0, 0)
                assert tuple(effects[field][point] for field in FIELDS) == expected
                most = np.maximum(most, expected)
            board.play(colour, rng.choice(legal) if legal else "pass")
    assert (most > 3).all()
