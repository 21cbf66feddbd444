import pickle
import random
from collections import Counter

import numpy as np
import pytest
from slow_connection import around, cells_by_name, havannah_shapes, hex_connects

from iku.compiled.kernels import copy_record, kernel
from iku.errors import IkuError, IllegalMove
from iku.records.game import Game
from iku.rules import connection
from iku.rules.board import Board
from iku.rules.grids import HavannahGrid, grid_of
from iku.rules.moves import BLACK, PASS, SWAP_PIECES, WHITE


def played(kind, size, moves, **settings):
    board = Board(size, kind=kind, **settings)
    for name in moves.split():
        board.play(board.to_move, name)
    return board


@kernel
def fill_and_judge(state, root, stones):
    connection.copy_state(state, root)
    for i in range(len(stones)):
        state.colour[state.cell[stones[i, 1]]] = stones[i, 0]
    return connection.filled_hex_winner(state)


@pytest.mark.parametrize("size", [2, 3, 5, 8, 11, 19])
def test_hex_wins_equal_the_slow_twin(size):
    rng, cells, winners = random.Random(size), cells_by_name("hex", size), set()
    scratch = copy_record(Board(size, kind="hex").links)
    for _ in range(max(4, 1000 // size**2)):
        board, stones, order = Board(size, kind="hex"), {BLACK: set(), WHITE: set()}, rng.sample(list(cells), size**2)
        rows = np.array([(1 + i % 2, board.point(name)) for i, name in enumerate(order)], np.int16)
        filled_winner = fill_and_judge(scratch, board.links, rows)
        while not board.is_over:
            colour, name = board.to_move, order[len(board.move_rows)]
            board.play(colour, name)
            stones[colour].add(cells[name])
            assert board.winner == (colour if hex_connects(size, stones[colour], int(colour == BLACK)) else None)
        assert filled_winner == board.winner
        winners.add(board.winner)
    assert winners == {BLACK, WHITE} or size == 19


def test_havannah_wins_equal_the_slow_twin():
    rng, seen = random.Random(1), Counter()
    # Uniform games nearly all end in a bridge or a fork. Huddled stones make filled rings, and shy ones open rings.
    manners = [(3, "shy"), (4, "uniform"), (4, "shy"), (5, "huddled"), (5, "shy")] * 12 + [(10, "uniform")]
    for size, manner in manners:
        board, cells = Board(size, kind="havannah"), cells_by_name("havannah", size)
        stones, names = {BLACK: set(), WHITE: set()}, list(cells)
        while not board.is_over:
            colour = board.to_move
            rng.shuffle(names)
            if manner == "huddled":
                names.sort(key=lambda name: -len(around("havannah", cells[name]) & stones[colour]))
            for name in names:
                after = board.copy()
                after.play(colour, name)
                shapes = havannah_shapes(size, stones[colour] | {cells[name]})
                assert after.winner == (colour if shapes else None)
                assert not shapes or after.winning_shape in {shape.removeprefix("filled ") for shape in shapes}
                if manner != "shy" or not shapes & {"bridge", "fork"}:
                    break
            board = after
            names.remove(name)
            stones[colour].add(cells[name])
        seen[", ".join(shapes) or "draw"] += 1
    assert all(seen[ending] for ending in ("bridge", "fork", "ring", "filled ring")), seen


def test_a_ring_may_be_filled_with_its_own_stones():
    diagram = """
           . . . .
          . . . . .
         . . O O . .
        . . O O O . .
         . . O . . .
          . . . . .
           . . . .
    """
    board = Board.from_diagram(diagram, kind="havannah")
    assert board.winner is None
    board.play(WHITE, "e5")
    assert (board.winner, board.winning_shape, len(board.legal_points())) == (WHITE, "ring", 0)
    with pytest.raises(IllegalMove, match="Black cannot play a1: the game is over"):
        board.play(BLACK, "a1")
    board.undo()
    assert board.winner is None


def test_a_full_havannah_board_without_a_shape_is_a_draw():
    diagram = """
          X O X
         O O X O
        X O O X O
         X O X X
          O X O
    """
    board = Board.from_diagram(diagram, kind="havannah")
    assert (board.is_over, board.winner) == (True, None)


def test_boards_are_drawn_with_their_coordinates():
    assert str(played("hex", 3, "c1 a2")).splitlines() == [
        "  a b c",
        " 1 . . X 1",
        "  2(O). . 2",
        "   3 . . . 3",
        "      a b c",
    ]
    assert str(played("havannah", 3, "a1 e5")).splitlines() == [
        "     1 2 3",
        "  a O . . 4",
        " b . . . . 5",
        "c . . . . .",
        " d . . . .",
        "  e . .(X)",
    ]


@pytest.mark.parametrize(
    ("kind", "swap", "stone", "colour", "mover"),
    [
        ("hex", "swap-pieces", "b3", WHITE, BLACK),
        ("hex", "swap-sides", "c2", BLACK, WHITE),
        ("havannah", "swap", "c2", BLACK, WHITE),
    ],
)
def test_each_game_swaps_in_its_own_way(kind, swap, stone, colour, mover):
    board = played(kind, 5, "c2", swap=True)
    before = board.copy()
    assert board.can_swap
    board.play(board.to_move, swap)
    assert np.flatnonzero(board.stones % 3).tolist() == [board.point(stone)]
    assert (board.stones.flat[board.point(stone)], board.to_move, board.can_swap) == (colour, mover, False)
    assert Game.from_board(board).board().hash == board.hash
    board.undo()
    assert (board.hash, board.can_swap) == (before.hash, True)


@pytest.mark.parametrize(
    ("kind", "swap", "moves", "cause"),
    [
        ("hex", False, "a1 swap", "without the swap rule"),
        ("hex", True, "swap", "only the first stone"),
        ("hex", True, "a1 a2 swap", "only the first stone"),
        ("hex", True, "a1 swap swap", "only the first stone"),
        ("hex", False, "a1 A1", "occupied"),
        ("hex", False, "a1 resign a2", "follows a resignation"),
        ("hex", False, "pass", "no cell of a 4x4 Hex board: use a1 to d4"),
        ("havannah", True, "a1 swap-sides", "no cell"),
        ("havannah", False, "a5", "no cell of a size-4 Havannah board: use a1 to g7"),
    ],
)
def test_bad_moves_are_refused(kind, swap, moves, cause):
    with pytest.raises(IkuError, match=cause):
        played(kind, 4, moves, swap=swap)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Board(20, kind="hex"), "2 to 19"),
        (lambda: Board(2, kind="havannah"), "3 to 10"),
        (lambda: Board(kind="chess"), "no kind of game"),
        (lambda: Board(kind="hex", handicap=2), "no handicap"),
        (lambda: Board(swap=True), "no swap rule"),
        (lambda: Board(kind="hex").liberties("a1"), "only Go"),
        (lambda: Board(kind="hex").score(), "not counted"),
        (lambda: Board(kind="hex").play(BLACK, PASS), "neither a point"),
        (lambda: Board(kind="hex", black=[SWAP_PIECES]), "distinct points"),
        (lambda: Board(4, kind="havannah").play(WHITE, 0), "neither a point"),
        (lambda: Board(4, kind="havannah").extend([(WHITE, 0)]), "point 0: the cell is off the board"),
        (lambda: Game(kind="havannah", size=4, move_rows=[], setup_rows=[(1, 0)]), "off the board"),
        (lambda: Board.from_diagram("XXX\n....\n.....\n....\nOOO", kind="havannah"), "both colours"),
    ],
)
def test_impossible_boards_are_refused(make, cause):
    with pytest.raises(IkuError, match=cause):
        make()


def test_copies_are_independent():
    board = played("hex", 2, "a1 b1")
    for other in (board.copy(), pickle.loads(pickle.dumps(board))):
        other.play(BLACK, "a2")
        assert (other.winner, board.winner, len(board.moves)) == (BLACK, None, 2)


def test_little_golem_numbers_each_row_from_one():
    assert HavannahGrid(4, counts_in_rows=True).parse("G1") == grid_of("havannah", 4).parse("g4")


@pytest.mark.parametrize(("kind", "count", "moves"), [("hex", 2, "b1 a1 b2 a2 a3"), ("havannah", 12, "a1 b2 a2 c3 a3")])
def test_symmetries_keep_the_winner_and_the_fingerprint(kind, count, moves):
    game = Game.from_board(played(kind, 3, moves))
    images = [game.transformed(symmetry) for symmetry in range(count)]
    assert len({image.moves for image in images}) == count
    assert {(image.board().winner, image.fingerprint) for image in images} == {(game.grid.first, game.fingerprint)}
