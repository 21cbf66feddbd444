"""What the tracker keeps from move to move, against the slow twin and a rescan."""

from collections import Counter

import numpy as np
import pytest
from scrappy_games import scrappy_game
from slow_go import Position
from studied import linear, ranked

from iku import BLACK, WHITE, Board
from iku.features import facts as f
from iku.features import rings, zones
from iku.features.chains import IN_ATARI, LADDERED, LOST_IN_ATARI, TWO_LIBERTIES
from iku.rules.go import MARGIN, STRIDE


def cell(point):
    return (point[0] + MARGIN) * STRIDE + point[1] + 1


def points_in(rows):
    return {(row - MARGIN, bit - 1) for row, bits in enumerate(rows.tolist()) for bit in range(32) if bits >> bit & 1}


def reading(tracker, point):
    head = tracker["board"]["head"][cell(point)]
    return tracker["chains"]["status"][head], points_in(tracker["chains"]["deciding"][head])


def positions(size, moves, seed=0):
    game = scrappy_game(size, moves, seed)
    board = game.board(0)
    for move in game.moves:
        board.play(*move)
        yield board, ranked(linear(), board)


LADDER = """
    . . . . . . . . .
    . . X . . . . . .
    . X O . . . . . .
    . X . . . . . . .
    . . . . . . . . .
    . . . . . . . . .
    . . . . . . {} . .
    . . . . . . . . .
    . . . . . . . . .
"""
COUNTER_CAPTURE = """
    . O X O .
    . . X O .
    . X O X .
    . . X . .
    . . . . .
"""


@pytest.mark.parametrize(
    ("diagram", "prey", "status", "moves"),
    [
        (LADDER.format("."), "C7", LADDERED, {"D7"}),
        (LADDER.format("X"), "C7", LADDERED, {"D7"}),
        (LADDER.format("O"), "C7", TWO_LIBERTIES, set()),
        (LADDER.format(".").replace("X O .", "X O X"), "C7", LOST_IN_ATARI, set()),
        (LADDER.format("O").replace("X O .", "X O X"), "C7", IN_ATARI, {"C6"}),
        (COUNTER_CAPTURE.replace("X O X .", "X O . ."), "C4", IN_ATARI, {"B4", "D3"}),
    ],
)
def test_ladders_in_diagrams(diagram, prey, status, moves):
    board = Board.from_diagram(diagram)
    expected = {divmod(board.point(move), board.size) for move in moves}
    assert reading(ranked(linear(), board)["tracker"], divmod(board.point(prey), board.size)) == (status, expected)


def test_a_distant_ladder_breaker_changes_a_kept_reading():
    board = Board(19, black=["C18", "B17", "B16"], white=["C17"])
    statuses = []
    for colour, move in ((WHITE, "A1"), (WHITE, "R3"), (BLACK, "T19")):
        board.play(colour, move)
        statuses.append(reading(ranked(linear(), board)["tracker"], (2, 2))[0])
    assert statuses == [LADDERED, TWO_LIBERTIES, TWO_LIBERTIES]


@pytest.mark.parametrize(("size", "moves"), [(5, 80), (8, 70)])
def test_ladders_equal_the_slow_twin_after_every_move(size, moves):
    seen = Counter()
    for board, ranking in positions(size, moves):
        slow = Position.of(board)
        for stone in {min(slow.chain(stone)) for stone in slow.stones}:
            liberties, (status, found) = len(slow.liberties(stone)), reading(ranking["tracker"], stone)
            if liberties > 2:
                assert status == min(liberties + 1, 6)
                continue
            assert found == slow.deciding_moves(stone), f"{stone}\n{board}"
            assert status == ([LOST_IN_ATARI, IN_ATARI] if liberties == 1 else [TWO_LIBERTIES, LADDERED])[bool(found)]
            seen[status] += 1
    assert len(seen) == 4


def test_a_move_has_the_liberties_and_captures_that_playing_it_gives():
    captures = 0
    for board, ranking in positions(7, 90):
        slow, colour = Position.of(board), board.to_move
        for listed in range(ranking["listed_count"]):
            point, facts = divmod(int(ranking["point"][ranking["listed"][listed]]), 7), ranking["facts"][listed]
            after = slow.after(point, colour)
            taken = len(slow.stones) + 1 - len(after.stones)
            assert facts[f.TAKE] // 4 == min(taken.bit_length(), 3)
            assert facts[f.MINE] % 4 == min((len(after.chain(point)) - 1).bit_length(), 3)
            assert taken or facts[f.MINE] // 8 == min(len(after.liberties(point)), 6)
            captures += taken > 0
    assert captures


def test_zones_and_group_safety_equal_the_slow_twin():
    safeties = set()
    for board, ranking in positions(13, 45):
        slow, ground = Position.of(board), ranking["tracker"]["zones"]["ground"]
        everywhere = slow.empty | set(slow.stones)
        for colour, zone in slow.zones().items():
            assert {point for point in everywhere if ground[cell(point)] & 3 == colour} == zone
            enclosed = slow.empty - slow.beside(everywhere - zone)
            for stone in slow.of_colour(colour):
                group = slow.flood(stone, zone)
                space = len(group & slow.empty) + 2 * len(group & enclosed)
                safeties.add(safety := ground[cell(stone)] >> zones.SAFETY & 3)
                assert safety == (space > 3) + (space > 11) + (space > 30)
    assert len(safeties) == 4


def mark(dx, dy, what):
    """All eight symmetries, for arrays of offsets."""
    images = [(x * sx + 64 * y * sy) for x, y in ((dx, dy), (dy, dx)) for sx in (1, -1) for sy in (1, -1)]
    bits = (np.array(images)[:, None] + what * 4096 + 2080).astype(np.uint32) * np.uint32(0x9E3779B1)
    bits = (bits ^ bits >> 16) * np.uint32(0x85EBCA6B)
    bits = (bits ^ bits >> 13) * np.uint32(0xC2B2AE35)
    return bits ^ bits >> 16


@pytest.mark.parametrize(("size", "moves"), [(2, 20), (7, 80), (25, 30)])
def test_ring_hashes_equal_a_rescan_after_every_move(size, moves):
    dx, dy = np.array(rings.offsets_within(rings.REACH[-1])).T
    level = np.searchsorted(rings.REACH, [rings.distance(*offset) for offset in zip(dx, dy, strict=True)])
    rows, columns = np.divmod(np.arange(size * size), size)
    for board, ranking in positions(size, moves):
        around = np.pad(board.stones, MARGIN, constant_values=3)[
            rows[:, None] + dy + MARGIN, columns[:, None] + dx + MARGIN
        ]
        for side, meanings in enumerate(([0, 1, 2, 3], [0, 2, 1, 3])):
            marks = mark(dx, dy, np.array(meanings)[around]) * (around > 0)
            for ring in range(rings.LEVELS):
                expected = np.bitwise_xor.reduce(marks[:, :, level == ring], axis=2).T
                kept = ranking["tracker"]["rings"]["hashes"][: size * size, ring, side]
                assert (np.sort(kept) == np.sort(expected)).all()
