"""The strength of `mcts` against GNU Go level 10, and of each `level` against the one below it.

    python benchmarks/search_strength.py gnugo out/search
    python benchmarks/search_strength.py ladder out/search

Colours alternate, komi is 7.5, and both sides may resign. A game against GNU Go that is played out is counted by a
second GNU Go. Run the same command to go on after an interruption, or with more games.
"""

import argparse
import math
import shlex
from pathlib import Path
from typing import Any

from harness import iku, print_table

from iku.players.levels import LEVELS

AGAINST_GNUGO = {9: (5000, 200), 19: (2000, 30)}
"""By size: the playouts and the games."""
LADDER_GAMES = 200


def match(arguments: argparse.Namespace, name: str, size: int, games: int, *words: object) -> dict[str, Any]:
    """The first player's figures."""
    output = arguments.output / f"{arguments.game}{size}-{name}"
    options = ["--game", arguments.game, "--size", size, "--games", games, "--seed", 1, "-o", output]
    result = iku("match", *words, *options, *(["--jobs", arguments.jobs] if arguments.jobs else [])).json
    return result["players"][0] | {"games": result["counted"]}


def against_gnugo(arguments: argparse.Namespace, name: str, size: int, games: int, *player: object) -> dict[str, Any]:
    gnugo = shlex.join([arguments.gnugo, "--mode", "gtp", "--level", "10", "--chinese-rules"])
    rival = ["engine", gnugo + " --resign --seed {seed}", "--referee", gnugo + " --seed 1"]
    return match(arguments, f"{name}-gnugo", size, games, *player, *rival)


def cells(result: dict[str, Any]) -> list[str]:
    low, high = result["win_rate_interval"]
    return [f"{result['wins']} of {result['games']}", f"{result['win_rate']:.0%} ({low:.0%} to {high:.0%})"]


def elo(result: dict[str, Any]) -> tuple[float, float]:
    """The first player's lead and its variance. One drawn game is added, so that both are finite."""
    won, lost = (result[key] + result["draws"] / 2 + 0.5 for key in ("wins", "losses"))
    return 400 * math.log10(won / lost), (400 / math.log(10)) ** 2 * (1 / won + 1 / lost)


def gnugo_table(arguments: argparse.Namespace) -> None:
    rows = []
    for size, (playouts, games) in AGAINST_GNUGO.items():
        if arguments.size in (None, size):
            result = against_gnugo(arguments, "mcts", size, arguments.games or games, "mcts", f"playouts={playouts}")
            rows.append([f"{size}x{size}", f"{playouts:,}", *cells(result)])
    print_table(["Board", "Playouts", "Wins", "Win rate (95% interval)"], rows)


def ladder_table(arguments: argparse.Namespace) -> None:
    """A rating is the sum of the steps from the anchor, which in Go plays GNU Go; otherwise it is level 1, at 0."""
    size, games, steps = arguments.size or 9, arguments.games or LADDER_GAMES, {}
    for level in list(LEVELS)[1:]:
        count = (
            arguments.top_games[level - max(LEVELS) - 1] if level > max(LEVELS) - len(arguments.top_games) else games
        )
        steps[level] = match(arguments, f"level{level}", size, count, "level", level, "level", level - 1)
    anchor, origin = 1, (0.0, 0.0)
    if arguments.game == "go":
        anchor = arguments.anchor
        result = against_gnugo(arguments, f"level{anchor}", size, arguments.anchor_games, "level", anchor)
        origin = elo(result)
        print(f"Level {anchor} against GNU Go: {', '.join(cells(result))}\n")
    rows = []
    for level in LEVELS:
        between = [elo(steps[step + 1]) for step in range(min(level, anchor), max(level, anchor))]
        rating = origin[0] + (1 if level > anchor else -1) * sum(lead for lead, _ in between)
        margin = 1.96 * math.sqrt(origin[1] + sum(variance for _, variance in between))
        figures = cells(steps[level]) if level in steps else ["", ""]
        rows.append([level, *figures, f"{round(rating, -1):+.0f} ±{round(margin, -1):.0f}"])
    print_table(["Level", "Wins against the level below", "Win rate (95% interval)", "Elo"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", choices=("gnugo", "ladder"))
    parser.add_argument("output", type=Path, help="a folder for the tables and the records")
    parser.add_argument("--gnugo", default="gnugo", metavar="PROGRAM")
    parser.add_argument("--size", type=int, help="by default 9 and 19 against GNU Go, and 9 for the ladder")
    parser.add_argument("--games", type=int, help="by default 200, and 30 against GNU Go on 19x19")
    parser.add_argument("--jobs", type=int)
    ladder = parser.add_argument_group("the ladder")
    ladder.add_argument("--game", default="go", choices=("go", "hex", "havannah"))
    ladder.add_argument("--top-games", type=int, nargs="*", default=[], help="fewer games for the last, slow steps")
    ladder.add_argument("--anchor", type=int, default=6, choices=LEVELS, help="the level that plays GNU Go")
    ladder.add_argument("--anchor-games", type=int, default=LADDER_GAMES)
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    (gnugo_table if arguments.table == "gnugo" else ladder_table)(arguments)
