"""Repeats the curves of Brausen and others (2011) at their budgets, and gives a verdict on their shape.

    python benchmarks/blunder_curves.py FOLDER                       the runs of the manual; --draw redraws its pictures
    python benchmarks/blunder_curves.py FOLDER --mohex PROGRAM       those, and the authors' own program for Hex
    python benchmarks/blunder_curves.py FOLDER go9 go13 hex11        other runs, by name

FOLDER gets a table and a page for each run, and the same command goes on after an interruption. Other options, such as
--jobs, --cluster, --games and --at, go to `iku blunder`.
"""

import argparse
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
from harness import IMAGES, iku_here, print_table
from matplotlib.figure import Figure
from verdicts import verdict_on_sign

from iku.experiments.blunder.curves import Curve, measured_curve, score
from iku.experiments.blunder.job import BlunderGame
from iku.experiments.blunder.model import fit_model, simulate
from iku.experiments.blunder.page import PANELS, draw
from iku.experiments.blunder.summary import SOLVED, is_solved
from iku.experiments.blunder.table import read_rows
from iku.outputs.importing import read_table
from iku.rules.moves import BLACK, WHITE
from iku.statistics.means import Estimate, clustered_mean
from iku.views.plots import STYLE, figure_bytes


class Run(NamedTuple):
    game: str
    size: int
    playouts: int
    at: str
    games: int = 500
    program: str = "mcts"

    @property
    def title(self) -> str:
        return f"{self.game.title()} {self.size}x{self.size}, {self.program}, {self.playouts:,}"

    def words(self, mohex: str) -> list[object]:
        """As published, Go is resigned below 5%. Hex is played to the end."""
        player = ["mcts", f"playouts={self.playouts}", "resign=0" if self.game == "hex" else "prior=pro-fast"]
        if self.program == "MoHex":
            setup = f"setup=param_mohex max_games {self.playouts}"
            player = ["engine", f"{shlex.quote(mohex)} --quiet --use-logfile 0", setup]
        amount = ["--games", self.games, "--at", self.at]
        return [*player, "--game", self.game, "--size", self.size, *amount]


RUNS = {
    "go7": Run("go", 7, 10_000, "1,2,7-39:8,8-40:8"),
    "hex7": Run("hex", 7, 1000, "1-25:4,2-26:4"),
    "mohex7": Run("hex", 7, 1000, "1-25:4,2-26:4", 100, program="MoHex"),
    "hex9": Run("hex", 9, 1000, "1,2,7-39:8,8-40:8", 200),
    "hex9-250": Run("hex", 9, 250, "1,2,7-39:8,8-40:8", 200),
    "hex11": Run("hex", 11, 1000, "1,2,9-57:12,10-58:12"),
    "go9": Run("go", 9, 10_000, "1,2,9-57:12,10-58:12"),
    "go13": Run("go", 13, 10_000, "1,2,15-135:24,16-136:24"),
}
USUAL = ("go7", "hex7", "hex9", "hex9-250")
STAGES = START, MIDDLE, LATE = "Moves 1, 2", "Middle", "Late"
LEAST_RISE, LEAST_FATAL = 0.1, 0.6
"""Only the published shape is known. It is taken to mean at least this rise in cost, and share of fatal blunders."""


class Stages:
    """A run's costs by stage. Blunders that branch from one game are not independent, so errors are by game."""

    def __init__(self, path: Path) -> None:
        table = read_table(path, titled="UsualWins")
        self.rows = read_rows(table)
        self.curve = measured_curve(table.header, self.rows)

    def sums(self, stage: str, counts: Callable[[BlunderGame], object] = lambda row: True) -> np.ndarray:
        """By game: the wins lost, the blunders made, and the wins without them."""
        sums = np.zeros((3, 1 + max(game for game, _ in self.rows)))
        for (game, move), row in self.rows.items():
            own = START if move <= 2 else LATE if move > 2 / 3 * self.curve.mean_length else MIDDLE
            if move and own == stage and row.result and not row.fault and counts(row):
                without, blundered = (score(r.result, (WHITE, BLACK)[move % 2]) for r in (self.rows[game, 0], row))
                sums[:, game] += without - blundered, 1, without
        return sums

    def cost(self, stage: str) -> Estimate:
        return clustered_mean(*self.sums(stage)[:2])

    def cost_if_won(self, stage: str) -> Estimate:
        return clustered_mean(*self.sums(stage, lambda row: row.winning)[:2])

    def rise(self) -> Estimate:
        (start, start_errors), (middle, middle_errors) = (ratio(*self.sums(stage)[:2]) for stage in (START, MIDDLE))
        return estimate(middle - start, middle_errors - start_errors)

    def fatal(self) -> Estimate:
        """The share of the blunderer's wins that a late blunder loses."""
        lost, _, wins = self.sums(LATE)
        return estimate(*ratio(lost, wins))


def ratio(sums: np.ndarray, counts: np.ndarray) -> tuple[float, np.ndarray]:
    """The ratio of the totals, and each game's part in its error."""
    value = sums.sum() / counts.sum()
    return value, (sums - value * counts) / counts.mean()


def estimate(value: float, errors: np.ndarray) -> Estimate:
    return clustered_mean(value + errors, np.ones(len(errors)))


def points(figure: Estimate) -> str:
    return f"{100 * figure.mean:.0f} ±{100 * figure.margin:.0f}"


def print_tables(runs: Mapping[Run, Stages]) -> None:
    costs, shapes, solved = [], [], []
    for run, stages in runs.items():
        curve, rise, fatal = stages.curve, stages.rise(), stages.fatal()
        facts = [run.title, curve.games, f"{curve.mean_length:.0f}", f"{curve.black_rate.value:.0%}"]
        costs.append([*facts, *(points(stages.cost(stage)) for stage in STAGES)])
        rises = verdict_on_sign(rise.interval, LEAST_RISE, 0, curve.games)
        is_fatal = verdict_on_sign(fatal.interval, LEAST_FATAL, 0.5, curve.games)
        shapes.append([run.title, points(rise), rises, points(fatal), is_fatal])
        if is_solved(curve):
            solved.append([run.title, *(points(stages.cost_if_won(stage)) for stage in (MIDDLE, LATE))])
    print_table(["Run", "Games", "Length", "Black wins", *STAGES], costs)
    print_table(["Run", "Rise", "Verdict", "Late blunders that are fatal", "Verdict"], shapes)
    if solved:
        print_table(["Cost if won", MIDDLE, LATE], solved)


def save(name: str, panels: list[tuple], columns: int) -> None:
    """Each panel is a title, and what `draw` takes."""
    rows = -(-len(panels) // columns)
    figure = Figure(figsize=(9.6, 0.4 + 2.6 * rows), layout="constrained")
    for index, (title, *drawn) in enumerate(panels):
        draw(axes := figure.add_subplot(rows, columns, index + 1), *drawn)
        axes.set(title=title, ylabel=PANELS[drawn[1]], ylim=(-0.1, 1.02))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    (IMAGES / f"blunders-{name}.svg").write_bytes(figure_bytes(figure, "svg"))


def draw_all(curves: Mapping[Run, Curve]) -> None:
    for game in ("go", "hex"):
        runs = [run for run in curves if run.game == game]
        save(game, [(run.title, curves[run], name) for run in runs for name in ("blunder_rate", "cost")], 2)
    runs = [run for run in curves if is_solved(curves[run])]
    save("solved", [(run.title, curves[run], name) for name in SOLVED for run in runs], 2)
    panels = []
    for run in (RUNS["hex9"], RUNS["go7"]):
        model = fit_model(curves[run], {}, 0)
        simulated = simulate(model, 20_000, range(1, model.length + 1), 0)
        panels.append((f"{run.title}; strength {model.strength:g}", curves[run], "cost", simulated))
    save("model", panels, 2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="RUN", help=", ".join(RUNS))
    parser.add_argument("--mohex", metavar="PROGRAM", help="MoHex, for the run mohex7")
    parser.add_argument("--draw", action="store_true", help="write the pictures in docs/images")
    arguments, options = parser.parse_known_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    names = arguments.names or [name for name in RUNS if name in USUAL or (name == "mohex7" and arguments.mohex)]
    if unknown := set(names) - set(RUNS):
        parser.error(f"there is no run {unknown.pop()}: name some of {', '.join(RUNS)}, before any option")
    if arguments.draw and not set(USUAL) <= set(names):
        parser.error("--draw needs all the runs of the manual: name none")
    measured = {}
    for name in names:
        path = arguments.folder / f"{name}.dat"
        iku_here("blunder", *RUNS[name].words(arguments.mohex or "mohex"), "--seed", 1, "-o", path, *options)
        measured[RUNS[name]] = Stages(path)
    print_tables(measured)
    if arguments.draw:
        with matplotlib.rc_context(STYLE):
            draw_all({run: stages.curve for run, stages in measured.items()})
