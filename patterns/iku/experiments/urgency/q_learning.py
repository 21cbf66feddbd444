"""Experiment 1 of Bouzy and Chaslot (2006): a pattern is as good as the results of the random games that play it.

A pattern's value Q lies between -1 and 1, and its urgency is `((1 + Q) / (1 - Q)) ** k`.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from iku.compiled.integers import int64
from iku.compiled.kernels import Record, copy_record, kernel
from iku.compiled.random import random_state
from iku.experiments.urgency.measures import duel
from iku.experiments.urgency.method import Method, Perform, shares
from iku.playouts.manual import manual_policy
from iku.playouts.patterns import class_count, classes_by_code
from iku.playouts.policy import Policy, policy_record, zero_policy
from iku.playouts.rollouts import MOVES_A_POINT, ROOM, draw_cell, is_over, score
from iku.playouts.state import copy_state, new_state, pattern_class, play_cell
from iku.rules.board import Board

PRIOR_PLAYS = 20
"""Drawn plays that each pattern is given, so that a rare one stays near 0."""
LARGEST_VALUE = 0.99
TEST_PAIRS = 50
_TASK_GAMES = 500


class QLearning(Method):
    """One learner (1a), or a population whose better half replaces the worse after each block (1b)."""

    def __init__(self, start: Policy, settings: Mapping[str, Any]) -> None:
        super().__init__(start, settings)
        values = np.tanh(start.logs / (2 * settings["k"])).clip(-LARGEST_VALUE, LARGEST_VALUE)
        self.memory["values"] = np.tile(values, (settings.get("learners", 1), 1)).astype(np.float32)

    def learn(self, block: int, perform: Perform, rng: np.random.Generator) -> None:
        values, size, komi = self.memory["values"], self.settings["size"], self.settings["komi"]
        parts = shares(self.settings["games"], _TASK_GAMES)
        tallies = perform(partial(tally_results, self._policy(own), size, komi, n) for own in values for n in parts)
        results, plays = np.reshape(tallies, (len(values), len(parts), 2, -1)).sum(axis=1).transpose(1, 0, 2)
        values += self.settings["decay"] ** block * results / (plays + PRIOR_PLAYS)
        values.clip(-LARGEST_VALUE, LARGEST_VALUE, out=values)
        if len(values) > 1:
            opponents = zero_policy(), manual_policy()
            leads = perform(partial(duel, self._policy(own), o, size, TEST_PAIRS) for own in values for o in opponents)
            ranks = np.argsort(-np.reshape(leads, (len(values), -1)).sum(axis=1), kind="stable")
            values[:] = values[np.resize(ranks[: (len(values) + 1) // 2], len(values))]
        self.policy = self._policy(values[0])

    def _policy(self, values: np.ndarray) -> Policy:
        return replace(self.policy, logs=2 * self.settings["k"] * np.arctanh(values))


def tally_results(policy: Policy, size: int, komi: float, games: int, seed: int) -> np.ndarray:
    """Two rows by class, from the policy's games against itself: its players' wins less their losses, and its plays."""
    record, tally = policy_record(policy), np.zeros((2, class_count()), np.int64)
    root, played = new_state(Board(size), record), np.zeros(MOVES_A_POINT * size**2, np.int64)
    scratch = random_state(seed), played, np.zeros(ROOM, np.int8)
    _tally(root, copy_record(root), record, classes_by_code(), games, float(komi), *scratch, tally)
    return tally


@kernel
def _tally(
    root: Record,
    state: Record,
    policy: Record,
    classes: np.ndarray,
    games: int,
    komi: float,
    random: np.ndarray,
    played: np.ndarray,
    owners: np.ndarray,
    tally: np.ndarray,
) -> None:
    for _ in range(games):
        copy_state(state, root)
        while not is_over(state):
            cell = draw_cell(state, policy, random)
            played[state.moves] = pattern_class(state, classes, cell) if cell else -1
            play_cell(state, policy, cell)
        result = int64(np.sign(score(state, owners) - komi))
        for move in range(state.moves):
            if played[move] >= 0:
                tally[0, played[move]] += -result if move % 2 else result
                tally[1, played[move]] += 1
