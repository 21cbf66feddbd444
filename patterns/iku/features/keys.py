"""A pattern's keys for every point of every position of a game, as one array."""

import functools

import numpy as np

from iku.compiled.kernels import copy_record, kernel
from iku.errors import IkuError
from iku.features.pattern import Pattern
from iku.features.windows import Trace, Windows
from iku.records.game import Game

HASH_SEED = 1991


def pattern_keys(game: Game, pattern: str) -> np.ndarray:
    """Uint64 keys of shape (moves, points): row i is the position before move i, as that move's colour sees it.

    Two points have one key if the pattern round them is the same, up to symmetry. The key is 0 where no stone may be
    played. Raises IkuError for a bad pattern, or another game than Go.
    """
    trace = trace_game(game, Pattern.parse(pattern))
    return spread(trace, trace.keys, game.size**2)


def trace_game(game: Game, pattern: Pattern) -> Trace:
    if game.kind != "go":
        raise IkuError(f"pattern keys are for Go, and {game.source or 'this'} is a game of {game.kind.title()}")
    return _windows(pattern).trace(copy_record(game.board(0).state), game.move_rows)


def spread(trace: Trace, values: np.ndarray, points: int) -> np.ndarray:
    """Rows of whole positions, from one uint64 for each of a trace's changes. A point that never changed holds 0."""
    rows, latest = np.empty((len(trace.colours), points), np.uint64), np.zeros((3, points), np.uint64)
    _spread(trace.colours, trace.starts, trace.points, values, latest, rows)
    return rows


@functools.lru_cache(16)
def _windows(pattern: Pattern) -> Windows:
    return Windows(pattern, HASH_SEED)


@kernel
def _spread(
    colours: np.ndarray,
    starts: np.ndarray,
    points: np.ndarray,
    values: np.ndarray,
    latest: np.ndarray,
    rows: np.ndarray,
) -> None:
    for move in range(len(colours)):
        seen = latest[colours[move]]
        for change in range(starts[move], starts[move + 1]):
            seen[points[change]] = values[change]
        for point in range(len(seen)):
            rows[move, point] = seen[point]
