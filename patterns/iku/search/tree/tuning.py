"""The constants that steer a search. `descent.WALK` says what each means."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Tuning:
    expansion: int
    exploration: float
    rave_games: float
    trust: float
    sharpness: float = 1.0
    greed: float = 0.02
    """Divided by the side of the board, as playouts' leads spread with it. Only Go has leads."""


GUIDED = Tuning(expansion=6, exploration=0.7, rave_games=300, trust=0.035)
"""With a predictor as the prior."""
UNGUIDED = Tuning(expansion=8, exploration=0.2, rave_games=2000, trust=0.02)
