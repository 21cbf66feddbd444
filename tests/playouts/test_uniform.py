"""The uniform short cut, against the rules core."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chisquare

from iku.compiled.kernels import copy_record, kernel
from iku.compiled.random import random_state
from iku.playouts.manual import manual_policy
from iku.playouts.policy import policy_record, zero_policy
from iku.playouts.state import copy_state, new_state, point_of, state_cells
from iku.playouts.uniform import is_uniform, list_empties, play_uniformly
from iku.rules.board import Board
from iku.rules.moves import PASS

RECORD = policy_record(zero_policy())


@kernel
def first_moves(source, state, random, points):
    """Leaves the state after the last of them, and returns the length of its list of empty cells."""
    count = 0
    for index in range(len(points)):
        copy_state(state, source)
        count = play_uniformly(state, list_empties(state), random)
        points[index] = point_of(state, state.last)
    return count


@pytest.mark.parametrize(("size", "games"), [(2, 10), (5, 10), (9, 4)])
def test_every_sensible_move_is_equally_likely_and_is_played_as_the_rules_play_it(size, games):
    random, cells, seen, points = random_state(size), state_cells(size), Counter(), np.zeros(1000, np.int64)
    for _ in range(games):
        board = Board(size)
        state, spare = new_state(board, RECORD), new_state(board, RECORD)
        while not board.is_over and len(board.move_rows) < 3 * size**2:
            count = first_moves(state, spare, random, points)
            sensible = set(board.legal_points().tolist()) - set(board.eyes().tolist())
            counts = Counter(points.tolist())
            assert set(counts) == (sensible or {PASS})
            assert len(counts) == 1 or chisquare(list(counts.values())).pvalue > 1e-6
            board.play(board.to_move, int(points[-1]))
            state, stones = copy_record(spare), board.stones.ravel()
            assert (state["colour"][cells] == stones).all()
            assert sorted(state["pending"][:count]) == cells[stones == 0].tolist()
            seen.update(kos=bool(state["ko"]), captures=bool(board.state["captured_count"] > 1))
    assert size < 5 or (seen["kos"] and seen["captures"])


def test_only_a_flat_table_without_slopes_takes_the_short_cut():
    others = manual_policy(), replace(manual_policy(), capture=0, escape=0), replace(zero_policy(), escape=1)
    assert is_uniform(RECORD)
    assert not any(is_uniform(policy_record(zero_policy(), other)) for other in others)
