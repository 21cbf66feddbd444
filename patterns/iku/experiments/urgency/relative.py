"""Experiment 2 of Bouzy and Chaslot (2006): urgencies follow the differences that Monte-Carlo search finds.

For two moves with patterns a and b and mean scores Va and Vb, the target is `ln(Ua / Ub) = c * (Va - Vb)`.
In the method `relative` every move gets the same playouts. In `pruning`, `pro` selects a few, which are then pruned.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from iku.compiled.kernels import kernel
from iku.experiments.urgency.method import Method, Perform, play_alone
from iku.player import NO_LIMIT, Analysis, Limit
from iku.players.grammar import parse_player
from iku.playouts.patterns import class_count, classes_by_code
from iku.playouts.policy import Policy
from iku.playouts.state import TAKEN, new_state, state_cells
from iku.rules.board import Board
from iku.rules.moves import Colour
from iku.search.flat import PLAIN, PRUNING, MonteCarloPlayer

FIRST_STEP = 0.5


class Relative(Method):
    def __init__(self, start: Policy, settings: Mapping[str, Any]) -> None:
        super().__init__(start, settings)
        self.memory["updates"] = np.zeros(class_count(), np.int64)

    def learn(self, block: int, perform: Perform, rng: np.random.Generator) -> float | None:
        """The error is the root mean square of how far each pair's difference was from its target."""
        settings, logs, squares, pairs = self.settings, self.policy.logs.astype(float), 0.0, 0
        game = partial(valued_moves, self.policy, settings["size"], settings["komi"], settings["playouts"])
        game = partial(game, candidates=settings.get("candidates"))
        for positions in perform([game] * settings["games"]):
            for classes, values in positions:
                met, missed = pull_pairs(logs, self.memory["updates"], classes, settings["c"] * values)
                pairs, squares = pairs + met, squares + missed
        self.policy = replace(self.policy, logs=logs)
        return math.sqrt(squares / pairs) if pairs else None


class _NotingPlayer(MonteCarloPlayer):
    def __init__(self, policy: Policy, playouts: int, candidates: int | None) -> None:
        search: dict[str, Any] = {"method": PLAIN}
        if candidates:
            search = {"method": PRUNING, "prior": parse_player("pro").build(), "candidates": candidates}
        super().__init__(policy, playouts=playouts, threads=1, **search)
        self.positions: list[tuple[np.ndarray, np.ndarray]] = []

    def analyse(self, board: Board, colour: Colour | None = None, *, limit: Limit = NO_LIMIT) -> Analysis:
        analysis = super().analyse(board, colour, limit=limit)
        if analysis.mean_scores is None:
            return analysis
        # In order of merit, the first pairs to be pulled would always hold the best move.
        order = self.rng.permutation(len(analysis.points))
        codes = new_state(board, self.sampler.policy)["code"][state_cells(board.size)[analysis.points[order]]]
        # The scores would not do, since those of pruned moves are lowered to keep them behind the others.
        self.positions.append((classes_by_code()[analysis.colour - 1, codes % TAKEN], analysis.mean_scores[order]))
        return analysis


def valued_moves(
    policy: Policy, size: int, komi: float, playouts: int, seed: int, *, candidates: int | None = None
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each position of a game that `mc` plays against itself: its moves' classes, and their mean scores."""
    with _NotingPlayer(policy, playouts, candidates) as player:
        player.reseed(seed)
        play_alone(player, Board(size, komi=komi))
        return player.positions


@kernel
def pull_pairs(logs: np.ndarray, updates: np.ndarray, classes: np.ndarray, targets: np.ndarray) -> tuple[int, float]:
    """Move each pair of different classes towards its target. Returns the pairs, and their squared misses' sum."""
    pairs, squares = 0, 0.0
    for first in range(len(classes)):
        for second in range(first):
            a, b = classes[first], classes[second]
            if a != b:
                miss = logs[a] - logs[b] - (targets[first] - targets[second])
                logs[a] -= miss * FIRST_STEP / math.sqrt(1 + updates[a])
                logs[b] += miss * FIRST_STEP / math.sqrt(1 + updates[b])
                updates[a] += 1
                updates[b] += 1
                pairs, squares = pairs + 1, squares + miss * miss
    return pairs, squares
