"""Learn which move a strong Go player would choose.

    model = iku.load("pro")
    board = iku.Board(19)
    probabilities = model.predict(board)

The names in `__all__` are the public interface. Each loads on first use, so importing iku is quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_HOMES = {
    "Analysis": "analysis",
    "BLACK": "rules.moves",
    "Board": "rules.board",
    "Colour": "rules.moves",
    "Game": "records.game",
    "IkuError": "errors",
    "IllegalMove": "errors",
    "MovePredictor": "study.estimator",
    "PASS": "rules.moves",
    "Player": "analysis",
    "WHITE": "rules.moves",
    "load": "models.loading",
    "read_game": "records.collection",
    "read_games": "records.collection",
    "write_games": "records.writing",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'iku' has no attribute {name!r}")
    return getattr(importlib.import_module(f"iku.{_HOMES[name]}"), name)
