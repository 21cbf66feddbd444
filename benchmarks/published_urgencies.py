"""Repeats two matches of Bouzy and Chaslot (2006) with their player, and gives a verdict on each.

    python benchmarks/published_urgencies.py FOLDER manual     manual urgencies against none, on three boards
    python benchmarks/published_urgencies.py FOLDER causes     the 9x9 match again, with one thing changed at a time
    python benchmarks/published_urgencies.py FOLDER learned    learned urgencies against manual ones

Checkpoints and games stay in FOLDER, so the same command goes on after an interruption. Other options, such as --jobs
and --cluster, go to iku.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness import iku_here, print_table
from verdicts import verdict

from iku.statistics.rates import Interval

INDIGO = "method=pruning candidates=7 playouts=70000"
"""The paper's player: seven moves are selected, and pruning may spend 10,000 playouts for each."""
SHORT_INDIGO = "method=pruning candidates=7 playouts=10000"
AMAF, PLAIN = "method=amaf playouts=1000", "method=plain candidates=7 playouts=1000"
MANUAL, ZERO = ("policy=manual",), ("policy=zero",)
CAPTURES, PATTERNS = (*ZERO, "capture=200", "escape=100"), (*MANUAL, "capture=0", "escape=0")


class Published(NamedTuple):
    size: int
    lead: float
    wins: float
    player: str
    games: int
    """Chosen before the run, so that the published share of wins would show at least 19 times in 20."""


PUBLISHED = (
    Published(9, 8, 0.68, INDIGO, 120),
    Published(13, 40, 0.93, SHORT_INDIGO, 40),
    Published(19, 100, 0.97, SHORT_INDIGO, 16),
)
CAUSES = {
    "amaf": (AMAF, MANUAL, "chinese", 300),
    "amaf-played-out": (AMAF, MANUAL, "tromp-taylor", 200),
    "amaf-selected": (f"{AMAF} candidates=7", MANUAL, "chinese", 200),
    "plain": (PLAIN, MANUAL, "chinese", 200),
    "plain-captures": (PLAIN, CAPTURES, "chinese", 200),
    "plain-patterns": (PLAIN, PATTERNS, "chinese", 200),
    "amaf-captures": (AMAF, CAPTURES, "chinese", 200),
    "amaf-patterns": (AMAF, PATTERNS, "chinese", 200),
    "amaf-long": ("method=amaf playouts=10000", MANUAL, "chinese", 50),
    "pruning-every-move": ("method=pruning playouts=810000", MANUAL, "chinese", 30),
}
"""The player, the policy that meets `zero`, the rules and the games."""
LEARNERS = {
    "pruning-0.3": "pruning --c 0.3",
    "pruning-1": "pruning --c 1",
    "pruning-0.1": "pruning --c 0.1",
    "relative-0.3": "relative --c 0.3",
    "relative-0.1": "relative --c 0.1",
}
LEARNED_LEAD, TRIAL_GAMES, LEARNED_GAMES, ZERO_GAMES = 3, 60, 320, 100
"""The published lead; the games of each table; and those of the best, against `manual` and against `zero`. Results
spread by 19 points, so the published lead would show four times in five."""


class Result(NamedTuple):
    games: int
    lead: Interval
    wins: Interval

    @property
    def cells(self) -> list[object]:
        lead, wins = self.lead, self.wins
        share = f"{wins.value:.0%} ({100 * wins.low:.0f} to {100 * wins.high:.0f})"
        return [self.games, f"{lead.value:+.1f} ±{lead.high - lead.value:.1f}", share]


class Experiments:
    def __init__(self, folder: Path, options: list[str]) -> None:
        self.folder, self.options = folder, options

    def match(self, name: str, player: str, policies: Sequence[Sequence[str]], games: int, *words: object) -> Result:
        """The first policy's. The words may replace the size and the seed."""
        players = [word for policy in policies for word in ("mc", *player.split(), *policy, "threads=1")]
        (self.folder / name).mkdir(parents=True, exist_ok=True)
        output = ["--seed", 1, "-o", self.folder / name / "games", *self.options]
        match = iku_here("match", *players, "--size", 9, "--games", games, *output, *words)
        own = match["players"][0]
        lead, wins = (Interval(own[key], *own[f"{key}_interval"]) for key in ("mean_score", "win_rate"))
        return Result(match["counted"], lead, wins)

    def manual(self) -> None:
        columns = []
        for size, lead, wins, player, games in PUBLISHED:
            result = self.match(f"manual-{size}", player, (MANUAL, ZERO), games, "--size", size)
            verdicts = verdict(result.lead, lead, 0, result.games), verdict(result.wins, wins, 0.5, result.games)
            count, own_lead, own_wins = result.cells
            columns.append([count, f"+{lead}", own_lead, verdicts[0], f"{wins:.0%}", own_wins, verdicts[1]])
        labels = ("Games", "Mean lead, published", "Here", "Verdict", "Wins, published", "Here", "Verdict")
        print_table(["", *(f"{run.size}x{run.size}" for run in PUBLISHED)], zip(labels, *columns, strict=True))

    def causes(self) -> None:
        rows = [
            [player, " ".join(policy), rules, *self.match(name, player, (policy, ZERO), games, "--rules", rules).cells]
            for name, (player, policy, rules, games) in CAUSES.items()
        ]
        print_table(["Player", "Against zero", "Rules", "Games", "Mean lead", "Wins"], rows)

    def learned(self) -> None:
        """The best table plays new games, since its trial was partly luck."""
        trials, policies = {}, {name: [f"policy={self.folder / name}.h5"] for name in LEARNERS}
        for name, words in LEARNERS.items():
            method, *settings = words.split()
            iku_here("urgency", "learn", method, self.folder / f"{name}.h5", *settings, "--seed", 1, *self.options)
            trials[name] = self.match(f"{name}-trial", SHORT_INDIGO, (policies[name], MANUAL), TRIAL_GAMES)
        print_table(["Learned by", "Games", "Mean lead", "Wins"], [[LEARNERS[n], *trials[n].cells] for n in trials])
        best = max(trials, key=lambda name: trials[name].lead.value)
        result = self.match(f"{best}-final", INDIGO, (policies[best], MANUAL), LEARNED_GAMES, "--seed", 2)
        over_zero = self.match(f"{best}-zero", SHORT_INDIGO, (policies[best], ZERO), ZERO_GAMES)
        rows = [
            ["manual", *result.cells, f"+{LEARNED_LEAD}", verdict(result.lead, LEARNED_LEAD, 0, result.games)],
            ["zero", *over_zero.cells, "", ""],
        ]
        print_table([f"{LEARNERS[best]}, against", "Games", "Mean lead", "Wins", "Published", "Verdict"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("part", choices=["manual", "causes", "learned"])
    arguments, options = parser.parse_known_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    getattr(Experiments(arguments.folder, options), arguments.part)()
