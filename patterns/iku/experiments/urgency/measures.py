"""A policy's strength at the playout level, and how random it is."""

import math

import numpy as np

from iku.compiled.kernels import Record, copy_record, kernel
from iku.compiled.random import random_state
from iku.playouts.policy import Policy, policy_record
from iku.playouts.rollouts import ROOM, draw_cell, is_over, roll_out, score
from iku.playouts.state import copy_state, new_state, play_cell
from iku.rules.board import Board

_ENTROPY_EVERY = 7
"""Odd, so that both colours' moves are looked at."""


def duel(policy: Policy, opponent: Policy, size: int, pairs: int, seed: int) -> np.ndarray:
    """A policy's leads before komi, in random games against another: a row with Black, and a row with White."""
    leads, random, scratch = np.zeros((2, pairs), np.int64), random_state(seed), np.zeros((2, ROOM), np.int8)
    for row, record in zip(leads, (policy_record(policy, opponent), policy_record(opponent, policy)), strict=True):
        root = new_state(Board(size), record)
        _play(root, copy_record(root), record, random, scratch, row)
    return leads * [[1], [-1]]


def entropy(policy: Policy, size: int, games: int, seed: int) -> tuple[float, float]:
    """The bits in a move of the policy's own games, and those that a uniform choice would have there."""
    record, sums = policy_record(policy), np.zeros(3)
    root = new_state(Board(size), record)
    _add_entropies(root, copy_record(root), record, games, random_state(seed), sums)
    return sums[1] / sums[0], sums[2] / sums[0]


@kernel
def _play(
    root: Record, state: Record, policy: Record, random: np.ndarray, scratch: np.ndarray, leads: np.ndarray
) -> None:
    for game in range(len(leads)):
        copy_state(state, root)
        roll_out(state, policy, random, scratch[0])
        leads[game] = score(state, scratch[1])


@kernel
def _add_entropies(
    root: Record, state: Record, policy: Record, games: int, random: np.ndarray, sums: np.ndarray
) -> None:
    for _ in range(games):
        copy_state(state, root)
        while not is_over(state):
            side = state.mover - 1
            if state.moves % _ENTROPY_EVERY == 0 and state.total_weights[side]:
                moves = 0
                for cell in range(state.stride * state.stride):
                    share = state.weights[2 * cell + side] / state.total_weights[side]
                    if share:
                        sums[1] -= share * math.log2(share)
                        moves += 1
                sums[0] += 1
                sums[2] += math.log2(moves)
            play_cell(state, policy, draw_cell(state, policy, random))
