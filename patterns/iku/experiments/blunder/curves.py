"""Curve: what a blunder costs at each move, with 95% intervals."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from iku.errors import IkuError
from iku.experiments.blunder.job import BlunderGame
from iku.experiments.blunder.table import COMMAND, read_rows
from iku.outputs.importing import read_table
from iku.rules.moves import BLACK, WHITE, Colour
from iku.statistics.means import clustered_share
from iku.statistics.rates import UNMEASURED, Interval, rate_difference, win_rate
from iku.text import without_folders

SOLVED_SHARE = 0.8
"""A figure of the solver's is given only where it is known for so many positions: the easy ones are not typical."""


@dataclass(frozen=True, kw_only=True)
class MoveCost:
    """The rates are the blunderer's, over the games that reached the move."""

    move: int
    games: int
    ended: int = 0
    """The games that were over before the move, or left no blunder to make."""
    usual_rate: Interval
    blunder_rate: Interval
    cost: Interval
    solved: int = 0
    """The positions in which every move was solved."""
    won_positions: Interval = UNMEASURED
    """Among those whose winner is known. Its interval allows for the others going either way."""
    cost_if_won: Interval = UNMEASURED
    """The cost, over the positions that are proved won for the blunderer."""
    winning_moves: Interval = UNMEASURED
    """The mean share of the legal moves that win, in the positions that are won."""
    chose_winner: Interval = UNMEASURED
    """How often the player found one there, when it did not blunder."""

    @property
    def colour(self) -> Colour:
        return BLACK if self.move % 2 else WHITE

    def as_json(self) -> dict[str, Any]:
        figures = {name: value for name, value in vars(self).items() if isinstance(value, Interval)}
        result = vars(self) | {name: figure.value for name, figure in figures.items()}
        intervals = {name: None if math.isnan(figure.low) else figure[1:] for name, figure in figures.items()}
        return result | {"colour": self.colour.letter, "intervals": intervals}


@dataclass(frozen=True, kw_only=True)
class Curve:
    title: str
    settings: Mapping[str, str]
    points: Sequence[MoveCost]
    games: int
    """Without a blunder. The next two figures are theirs."""
    black_rate: Interval
    mean_length: float
    faults: int = 0
    """The games that do not count, because an engine failed."""

    def as_json(self) -> dict[str, Any]:
        figures = {"games": self.games, "black_rate": self.black_rate.value, "mean_length": self.mean_length}
        return figures | {"faults": self.faults, "points": [point.as_json() for point in self.points]}


def read_curve(path: Path) -> Curve:
    table = read_table(path, titled="UsualWins")
    curve = measured_curve(table.header, read_rows(table))
    if not curve.points:
        raise IkuError(f"{path} holds no game with a blunder yet: let `{COMMAND}` run for longer")
    return curve


def measured_curve(header: Mapping[str, str], rows: Mapping[tuple[int, int], BlunderGame]) -> Curve:
    usual = {row.game: row for row in rows.values() if not row.move and row.result and not row.fault}
    by_move = defaultdict(list)
    for row in rows.values():
        if row.move and row.game in usual and not row.fault:
            by_move[row.move].append(row)
    size, title = header.get("Size"), "Blunder cost"
    if size:
        title = f"{header.get('Kind', '').title()} {size}x{size}, {without_folders(header.get('Player', ''))}"
    shown = ("Player", "Blunder", "Komi", "Seconds", "Positions", "Seed", "Date")
    return Curve(
        title=title,
        settings={key: without_folders(header[key]) for key in shown if header.get(key, "-") != "-"},
        points=[_point(move, by_move[move], usual) for move in sorted(by_move)],
        games=len(usual),
        black_rate=win_rate([score(row.result, BLACK) for row in usual.values()]),
        mean_length=float(np.mean([len(row.moves) for row in usual.values()])) if usual else math.nan,
        faults=sum(bool(row.fault) for row in rows.values()),
    )


def _point(move: int, rows: Sequence[BlunderGame], usual: Mapping[int, BlunderGame]) -> MoveCost:
    reached, colour = [row for row in rows if row.result], BLACK if move % 2 else WHITE
    without = np.array([score(usual[row.game].result, colour) for row in reached])
    blundered = np.array([score(row.result, colour) for row in reached])
    return MoveCost(
        move=move,
        games=len(reached),
        ended=len(rows) - len(reached),
        usual_rate=win_rate(without),
        blunder_rate=win_rate(blundered),
        cost=rate_difference(without, blundered),
        solved=sum(row.unknown == 0 for row in reached),
        **_solver_figures(reached, without, blundered),
    )


def _solver_figures(rows: Sequence[BlunderGame], without: np.ndarray, blundered: np.ndarray) -> dict[str, Any]:
    """One winning move proves a position won, long before all its moves are solved."""
    decided = [bool(row.winning) for row in rows if row.winning or row.unknown == 0]
    if not _is_typical(decided, rows):
        return {}
    is_won, won = np.array([bool(row.winning) for row in rows]), [row for row in rows if row.winning]
    may_be_won = [bool(row.winning) or row.unknown != 0 for row in rows]
    shares = [row.winning / row.legal for row in won if row.winning and row.legal and row.unknown == 0]
    choices = [row.usual_wins for row in won if row.usual_wins is not None]
    return {
        "won_positions": Interval(float(np.mean(decided)), win_rate(is_won).low, win_rate(may_be_won).high),
        "cost_if_won": rate_difference(without[is_won], blundered[is_won]),
        "winning_moves": _mean_share(shares) if _is_typical(shares, won) else UNMEASURED,
        "chose_winner": win_rate(choices) if _is_typical(choices, won) else UNMEASURED,
    }


def _is_typical(known: Sized, whole: Sized) -> bool:
    return len(known) >= SOLVED_SHARE * len(whole) > 0


def _mean_share(shares: Sequence[float]) -> Interval:
    mean = clustered_share(shares, np.ones(len(shares)))
    return mean.interval if len(shares) > 1 else Interval(mean.mean, 0, 1)


def score(result: str, colour: Colour) -> float:
    return 0.5 if result[0] == "0" else float(result[0] == colour.letter)
