"""Keys must be equal exactly where the windows, written out cell by cell, are equal up to symmetry."""

import numpy as np
import pytest
from slow_connection import cells_by_name, chains

from iku.errors import IkuError
from iku.features.hexagons import Hexagons
from iku.features.pattern import Pattern
from iku.records.game import Game
from iku.rules.board import Board


def random_game(kind, size, seed):
    rng, board = np.random.default_rng(seed), Board(size, kind=kind, swap=True)
    while not board.is_over:
        board.play(board.to_move, "swap" if board.can_swap and seed % 2 else int(rng.choice(board.legal_points())))
    return Game.from_board(board)


def steps(kind, dx, dy):
    return max(abs(dx), abs(dy), abs(dx + dy if kind == "hex" else dx - dy))


def slow_window(board, name, colour, pattern):
    kind, cells = board.kind, cells_by_name(board.kind, board.size)
    held = {cell: int(board.stones.flat[board.point(other)]) for other, cell in cells.items()}
    x, y = cells[name]

    def symbol(cell):
        if cell in held:
            return "." if not held[cell] else "own" if held[cell] == colour else "enemy"
        beyond = [not 0 <= line < board.size for line in cell]
        return "off" if kind != "hex" or all(beyond) else "own edge" if beyond[colour == 1] else "enemy edge"

    def within(radius):
        span = range(-radius, radius + 1)
        return {(x + dx, y + dy) for dx in span for dy in span if steps(kind, dx, dy) <= radius}

    enough = (r for r in pattern.radii if sum(bool(held.get(cell)) for cell in within(r)) >= pattern.must_see)
    radius = next(enough, pattern.radii[-1])
    window = within(radius)
    if pattern.kind == "3x3":
        window |= within(2) - set(held)
    for owner in (1, 2) if pattern.kind == "group" else ():
        for chain in chains(kind, {cell for cell in held if held[cell] == owner}):
            window |= chain if chain & window else set()
    view = [(cx - x, cy - y, symbol((cx, cy))) for cx, cy in window]
    if kind == "hex":
        view = view if colour == 1 else [(dy, dx, s) for dx, dy, s in view]
        images = [view, [(-dx, -dy, s) for dx, dy, s in view]]
    else:
        images = [view]
        for _ in range(5):
            images.append([(dx - dy, dx, s) for dx, dy, s in images[-1]])
        images += [[(dy, dx, s) for dx, dy, s in image] for image in images]
    return radius, min(tuple(sorted(image)) for image in images)


@pytest.mark.parametrize("words", ["nxn 1", "3x3", "diamond 1 3 2 0", "group 1"])
@pytest.mark.parametrize(("kind", "size"), [("hex", 5), ("havannah", 3)])
def test_keys_class_moves_as_their_windows_do(kind, size, words):
    pattern, pairs, count = Pattern.parse(words), set(), 0
    for seed in range(2):
        game = random_game(kind, size, seed)
        trace, latest = Hexagons(pattern, 7).trace(game.board(0), game.move_rows), np.zeros((3, 25), np.uint64)
        for index, (colour, _) in enumerate(game.moves):
            own, board = slice(*trace.starts[index : index + 2]), game.board(index)
            latest[colour, trace.points[own]] = trace.keys[own]
            assert np.flatnonzero(latest[colour]).tolist() == board.legal_points().tolist()
            for point in board.legal_points():
                pairs.add((latest[colour, point], slow_window(board, board.name(point), colour, pattern)))
                count += 1
    assert 30 < len(pairs) == len({key for key, _ in pairs}) == len({window for _, window in pairs}) < count


@pytest.mark.parametrize(("kind", "size"), [("hex", 19), ("havannah", 10)])
def test_the_largest_windows_fit_the_largest_boards(kind, size):
    game = random_game(kind, size, 0)
    board, rest = game.board(len(game.move_rows) - 1), game.move_rows[-1:]
    trace = Hexagons(Pattern.parse("group 7"), 7).trace(board, rest)
    assert trace.points.tolist() == board.legal_points().tolist()


def test_liberties_are_refused():
    with pytest.raises(IkuError, match="LIBSCUTOFF"):
        Hexagons(Pattern.parse("diamond 1 2 1 3"), 7).trace(Board(kind="hex"), np.array([[1, 0]], np.int16))
