"""Curves as one page that needs no other file."""

import math
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from iku.experiments.blunder.curves import Curve, MoveCost
from iku.experiments.blunder.summary import COSTS, SOLVED, is_solved, summary_table
from iku.outputs.files import write_text
from iku.rules.moves import BLACK, Colour
from iku.views.pages import render
from iku.views.plots import COLOURS, figure_bytes, new_figure

PANELS = {
    "cost": "Win rate lost by the blunder",
    "blunder_rate": "Win rate with it (dotted: without)",
    "won_positions": "Positions won for the mover",
    "cost_if_won": "If won: win rate lost",
    "winning_moves": "If won: moves that win",
    "chose_winner": "If won: the player chose one",
}
_RELEASED_HEAD = b'<!doctype html>\n<html lang="en" id="blunders">'
FEWEST_DRAWN = 5


def is_released_page(path: Path) -> bool:
    """Whether the first release of iku drew it."""
    with path.open("rb") as file:
        return file.read(len(_RELEASED_HEAD)) == _RELEASED_HEAD


def write_page(path: Path, curve: Curve, model: Curve | None = None) -> None:
    """The model's costs are laid over the curve's."""
    curves = [curve, model] if model else [curve]
    svg = _plot(curve, model)
    sections = [(one, summary_table(one)) for one in curves]
    write_text(path, render("blunder.html", title=curve.title, plot=svg[svg.index("<svg") :], sections=sections))


def draw(axes: Axes, curve: Curve, name: str = "cost", model: Curve | None = None) -> None:
    """One of a MoveCost's figures by move, with a line and a band for each colour."""
    for colour in Colour:
        paint, label = COLOURS[colour - 1], f"{colour.name.title()} to move"
        points = _drawn(curve, colour, name)
        moves, figures = [point.move for point in points], [getattr(point, name) for point in points]
        values, lows, highs = ([figure[part] for figure in figures] for part in range(3))
        axes.plot(moves, values, color=paint, marker="o" if colour == BLACK else "s", markersize=3.5, label=label)
        if len(moves) == 1:
            axes.vlines(moves, lows, highs, color=paint, alpha=0.4)
        axes.fill_between(moves, lows, highs, color=paint, alpha=0.13, linewidth=0)
        if name == "blunder_rate":
            axes.plot(moves, [point.usual_rate.value for point in points], color=paint, linestyle=":")
        if model and name == "cost":
            points = _drawn(model, colour, name)
            costs = [point.cost.value for point in points]
            axes.plot([point.move for point in points], costs, color=paint, linestyle="--", label=f"{label}, model")
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.set_xlabel("Move")
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if name not in COSTS:
        axes.set_ylim(-0.02, 1.02)


def _drawn(curve: Curve, colour: Colour, name: str) -> list[MoveCost]:
    """A move that hardly any game reached, or had won, would only fill the plot with its band."""
    fewest = min(FEWEST_DRAWN, max((point.games for point in curve.points), default=0))
    own = [point for point in curve.points if point.colour == colour and point.games >= fewest]
    if name in SOLVED and name != "won_positions":
        own = [point for point in own if point.won_positions.value * point.games >= fewest]
    return [point for point in own if not math.isnan(getattr(point, name).value)]


def _plot(curve: Curve, model: Curve | None) -> str:
    names = ["cost", "blunder_rate", *(SOLVED if is_solved(curve) else ())]
    mosaic = [names[left : left + 2] for left in range(0, len(names), 2)]
    with new_figure(11, 1 + 2.9 * len(mosaic)) as figure:
        panels = figure.subplot_mosaic(mosaic)
        for name, axes in panels.items():
            draw(axes, curve, str(name), model)
            axes.set_title(PANELS[str(name)])
        figure.legend(*panels["cost"].get_legend_handles_labels(), loc="outside lower center", ncols=4)
        return figure_bytes(figure, "svg").decode()
