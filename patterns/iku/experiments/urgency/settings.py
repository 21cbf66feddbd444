"""The methods of learning, and their settings. Imports nothing heavy."""

from typing import Any

_GAMES = {"size": 9, "komi": 7.5}
_Q = _GAMES | {"size": 19, "start": "zero", "games": 1000, "k": 2.0, "decay": 0.9}
DEFAULTS: dict[str, dict[str, Any]] = {
    "q": _Q,
    "population": _Q | {"learners": 16},
    "relative": _GAMES | {"start": "zero", "games": 2, "playouts": 2000, "c": 0.3},
    "pruning": _GAMES | {"start": "zero", "games": 2, "playouts": 10_000, "candidates": 7, "c": 0.3},
    "balance": _GAMES | {"start": "zero", "games": 100, "playouts": 12, "rate": 0.2, "shrinkage": 0.2},
    "spsa": {"size": 9, "start": "manual", "games": 100, "playouts": 300, "rate": 0.3},
}
"""The settings that each method takes. `games` is the length of a block."""
BLOCKS = {"q": 30, "population": 30, "relative": 30, "pruning": 50, "balance": 100, "spsa": 40}
