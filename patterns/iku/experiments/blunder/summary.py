"""A curve as a table, for the terminal and the page."""

import math

from iku.experiments.blunder.curves import Curve
from iku.statistics.rates import Interval
from iku.views.tables import TextTable

FIGURES = {"cost": "Cost", "blunder_rate": "Wins with it", "usual_rate": "Wins without"}
COSTS = ("cost", "cost_if_won")
SOLVED = {
    "won_positions": "Position is won",
    "cost_if_won": "Cost if won",
    "winning_moves": "Moves that win",
    "chose_winner": "Player chose one",
}


def summary_table(curve: Curve) -> TextTable:
    """It ends at the last move that any game reached."""
    last = max((point.move for point in curve.points if point.games), default=math.inf)
    points = [point for point in curve.points if point.move <= last]
    figures = FIGURES | (SOLVED if is_solved(curve) else {})
    counts = ["games", *(name for name in ("ended", "solved") if any(getattr(point, name) for point in points))]
    rows = [
        [
            str(point.move),
            point.colour.name.title(),
            *(f"{getattr(point, name):,}" for name in counts),
            *(_percent(getattr(point, name), with_interval=name in COSTS) for name in figures),
        ]
        for point in points
    ]
    caption = f"{curve.title}. Intervals are 95%."
    if curve.games:
        caption += f" Without a blunder, Black won {_percent(curve.black_rate)} of {curve.games:,} games"
        caption += f", in {curve.mean_length:.0f} moves on average."
    if len(points) < len(curve.points):
        caption += f" No game reached move {curve.points[len(points)].move}."
    if curve.faults:
        caption += f" Games left out because the engine failed: {curve.faults:,}."
    return TextTable(caption, ["Move", "Blunderer", *map(str.title, counts), *figures.values()], rows, 2)


def is_solved(curve: Curve) -> bool:
    return any(not math.isnan(point.won_positions.value) for point in curve.points)


def _percent(figure: Interval, *, with_interval: bool = True) -> str:
    if math.isnan(figure.value):
        return "-"
    value, low, high = (round(100 * part) for part in figure)
    return f"{value}% ({low} to {high})" if with_interval else f"{value}%"
