"""Chart: a plot as data. A page's script draws it with Plotly, beside a table of the same numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

COLOURS = (
    *("#0b6bb5", "#d9640a", "#0a8a66", "#a64d9b", "#8a6d00", "#2a93b8"),
    *("#5b4bc4", "#b5384f", "#5c7d1e", "#7a5138", "#3d6f73", "#6f7480"),
)
"""The first few differ for colour-blind readers too, and all bear white lettering."""


@dataclass(frozen=True, kw_only=True)
class Series:
    name: str
    colour: str
    y: ArrayLike
    margin: ArrayLike | None = None
    """Half the width of a band round the line."""
    count: ArrayLike | None = None
    """How many cases stand behind each value; shown in the table only."""


@dataclass(frozen=True, kw_only=True)
class Chart:
    kind: Literal["line", "bars", "steps"]
    title: str
    x_title: str
    y_title: str
    series: Sequence[Series]
    labels: Sequence[str]
    """Each x in words, such as "11 to 20"."""
    x: ArrayLike | None = None
    """Without it, the labels stand evenly spaced."""

    def as_json(self) -> dict[str, Any]:
        series = [
            vars(one) | {name: plain_numbers(getattr(one, name)) for name in ("y", "margin", "count")}
            for one in self.series
        ]
        return vars(self) | {"x": plain_numbers(self.x), "labels": list(self.labels), "series": series}


def plain_numbers(values: ArrayLike | None) -> list[float | None] | None:
    """Numbers as JSON takes them, with None for what is not finite."""
    if values is None:
        return None
    return [value if math.isfinite(value) else None for value in np.asarray(values).tolist()]
