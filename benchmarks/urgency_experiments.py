"""Measures the shipped policy, and those that the methods of Bouzy and Chaslot (2006) learn, with a quick `mc`.

    python benchmarks/urgency_experiments.py FOLDER
    python benchmarks/urgency_experiments.py FOLDER shipped --games 400 100 40 --playouts 200

`shipped` sets learned against manual. `methods` learns a table by each published method, plots the runs, and sets each
table against manual. Checkpoints and matches stay in FOLDER: run it again to go on after an interruption, or with more
--games. Other options, such as --jobs and --cluster, go to iku.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from harness import IMAGES, iku_here, print_table

from iku.experiments.urgency.measures import duel
from iku.models.policies import load_policy
from iku.outputs.importing import read_table
from iku.statistics.means import clustered_mean
from iku.views.urgencies import learning_plot

SIZES = (9, 13, 19)
SHIPPED = ("learned", "manual")
RUNS = {
    "1a: q": ("q", ["q"], [19]),
    "1a, without decay": ("q-steady", ["q", "--decay", 1], []),
    "1b: population from zero": ("population-zero", ["population"], [19]),
    "1b: population from manual": ("population-manual", ["population", "--from", "manual"], [19]),
    "2: relative": ("relative", ["relative"], [19]),
}
"""Each run's file name, its words, and the boards that it is tested on."""
DUEL_PAIRS = 1000


def iku(*words: object) -> Any:
    return iku_here(*words, "--seed", 1)


def playout_level(policy: str, opponent: str, size: int) -> str:
    leads = duel(load_policy(policy), load_policy(opponent), size, DUEL_PAIRS, seed=1)
    lead = clustered_mean(leads.sum(axis=0), np.full(DUEL_PAIRS, 2))
    return f"{lead.mean:+.1f} ±{lead.margin:.1f}"


def monte_carlo_level(policy: str, opponent: str, size: int, arguments: argparse.Namespace) -> list[object]:
    """The games, the mean lead and the share of wins."""
    if not (games := arguments.games[SIZES.index(size)]):
        return [0, "", ""]
    settings = ["method=amaf", f"playouts={arguments.playouts}", "threads=1"]
    players = [word for name in (policy, opponent) for word in ("mc", f"policy={name}", *settings)]
    prefix = arguments.folder / "matches" / f"{Path(policy).stem}-{opponent}-{size}-{arguments.playouts}"
    prefix.parent.mkdir(exist_ok=True)
    match = iku("match", *players, "--size", size, "--games", games, "-o", prefix, *arguments.options)
    own = match["players"][0]
    margin, (low, high) = own["mean_score_interval"][1] - own["mean_score"], own["win_rate_interval"]
    return [
        match["counted"],
        f"{own['mean_score']:+.1f} ±{margin:.1f}",
        f"{own['win_rate']:.0%} ({low:.0%} to {high:.0%})",
    ]


def shipped(arguments: argparse.Namespace) -> None:
    print_table(
        ["Policy", "Against", "Board", "Playout level", "Games of mc", "Mean lead", "Wins"],
        [
            [*SHIPPED, f"{size}x{size}", playout_level(*SHIPPED, size), *monte_carlo_level(*SHIPPED, size, arguments)]
            for size in SIZES
        ],
    )


def methods(arguments: argparse.Namespace) -> None:
    logs, entropies, rows = {}, [], []
    for title, (name, words, _) in RUNS.items():
        run = iku("urgency", "learn", words[0], arguments.folder / f"{name}.h5", *words[1:], *arguments.options)
        log = logs[title] = read_table(run["table"], titled="Block")
        shares = log.numbers("Entropy") / log.numbers("UniformEntropy")
        entropies.append([title, *(f"{share:.0%}" for share in shares[::10])])
    (IMAGES / "urgency-learning.svg").write_bytes(learning_plot(logs, "svg"))
    print_table(["Entropy against a uniform choice's", "Block 0", "10", "20", "30"], entropies)
    for title, (name, _, sizes) in RUNS.items():
        for size in sizes:
            file = str(arguments.folder / f"{name}.h5")
            duels = [playout_level(file, opponent, size) for opponent in ("zero", "manual")]
            rows.append([title, f"{size}x{size}", *duels, *monte_carlo_level(file, "manual", size, arguments)])
    print_table(["Run", "Board", "Over zero", "Over manual", "Games of mc", "Mean lead", "Wins"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("part", nargs="?", choices=["shipped", "methods"], help="default: both")
    parser.add_argument("--games", type=int, nargs=3, default=[400] * 3, help="of mc, on 9x9, 13x13 and 19x19")
    parser.add_argument("--playouts", type=int, default=1000)
    arguments, arguments.options = parser.parse_known_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for part in (shipped, methods):
        if arguments.part in (None, part.__name__):
            part(arguments)
