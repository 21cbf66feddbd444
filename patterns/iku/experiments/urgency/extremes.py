"""A policy's most and least urgent patterns."""

import numpy as np

from iku.experiments.urgency.q_learning import tally_results
from iku.playouts.patterns import SHAPES, all_patterns
from iku.playouts.policy import Policy, zero_policy
from iku.views.urgencies import Tile

COMMON_SHARE = 1e-4
"""A pattern is shown only if it makes up this share of the moves of uniform games: a rare one's urgency is noise."""
_SIZE, _GAMES = 13, 2000


def extremes(policy: Policy, count: int) -> tuple[list[Tile], list[Tile]]:
    """Each list starts at its extreme. Of equally urgent patterns, the commoner come first."""
    patterns, plays = all_patterns(), tally_results(zero_policy(), _SIZE, 0, _GAMES, seed=0)[1]
    common = np.flatnonzero(plays >= COMMON_SHARE * plays.sum())

    def tiles(sign: int) -> list[Tile]:
        chosen = common[np.lexsort((-plays[common], sign * policy.logs[common]))[:count]]
        return [
            Tile(
                placement=divmod(int(patterns.codes[example]) // SHAPES, 5),
                neighbours=patterns.neighbours[example].tolist(),
                urgency=float(policy.urgencies[index]),
                share=float(plays[index] / plays.sum()),
            )
            for index, example in zip(chosen, patterns.examples[chosen], strict=True)
        ]

    return tiles(-1), tiles(1)
