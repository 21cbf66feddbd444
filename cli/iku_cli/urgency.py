"""Learn a playout policy's 3x3 urgencies by reinforcement, or show a policy's most and least urgent patterns.

  q           Q-learning from the results of its own random games
  population  several such learners, whose better half replaces the worse after each block
  relative    urgencies follow the differences between moves that `mc` finds
  pruning     the same, where `mc` selects a few moves and prunes them, as the published player did
  balance     simulation balancing: playouts should end, on average, as real games did
  spsa        tries variations of the policy in games of `mc`, and moves towards those that win

Learning saves FILE after each block, and the same command goes on from there. Beside mine.h5, the table mine.dat logs
each block's strength and entropy, and mine.svg plots them. A POLICY is zero, manual, learned or a checkpoint.
"""

import argparse
import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

from iku.errors import IkuError
from iku.experiments.urgency.settings import BLOCKS, DEFAULTS
from iku.outputs.claims import Claim, check_destination
from iku.outputs.files import write_bytes
from iku.players.grammar import suggestion
from iku.playouts.names import LEARNED_PATH, POLICIES
from iku.views.saving import SUFFIXES, picture_format
from iku_cli.options import add_option, add_options, number, whole_number
from iku_cli.output import print_json
from iku_cli.progress import Progress

if TYPE_CHECKING:
    from iku.experiments.urgency.learning import Learning

USAGE = "learn METHOD FILE [options]\n       iku urgency show POLICY [--count N] [-o PICTURE]"
EXAMPLES = """
    iku urgency learn q mine.h5
    iku urgency learn population mine.h5 --from manual --blocks 50
    iku urgency learn balance mine.h5 --records allgames
    iku urgency learn spsa mine.h5 --from learned
    iku urgency show learned -o patterns.svg
"""
COUNT = 12
_SETTINGS = dict.fromkeys(key for settings in DEFAULTS.values() for key in settings)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("words", nargs="*", help=argparse.SUPPRESS)
    add("--from", dest="start", metavar="POLICY", help=_with_defaults("start", "the table to start from"))
    add("--blocks", type=whole_number(0, 100_000), metavar="N", help=f"blocks in all ({_by_method(BLOCKS)})")
    add_option(parser, "games", type=whole_number(1, 10**6), help=_with_defaults("games", "games in a block"))
    add_option(parser, "size", default=None, help=_with_defaults("size", "board size of its own games"))
    add_option(parser, "komi", default=None, help=_with_defaults("komi", "komi of those"))
    add("--k", type=_between(0.01, 20), metavar="X", help=_with_defaults("k", "urgency is ((1+Q)/(1-Q)) to this power"))
    add("--decay", type=_between(0, 1), metavar="X", help=_with_defaults("decay", "each block's step against the last"))
    add("--learners", type=whole_number(2, 256), metavar="N", help=_with_defaults("learners", "size of the population"))
    add("--playouts", type=whole_number(2, 10**6), metavar="N", help=_with_defaults("playouts", "playouts a position"))
    add(
        "--candidates",
        type=whole_number(2, 625),
        metavar="N",
        help=_with_defaults("candidates", "the moves that `pro` selects"),
    )
    add("--c", type=_between(0, 100), metavar="X", help=_with_defaults("c", "log urgency for each point of score"))
    add("--rate", type=_between(0, 2), metavar="X", help=_with_defaults("rate", "the size of the first step"))
    add(
        "--shrinkage", type=_between(0, 1), metavar="X", help=_with_defaults("shrinkage", "the pull to equal urgencies")
    )
    add("--records", nargs="+", metavar="GAMES", help="balance against these counted games, not against its own")
    add_option(parser, "force", help="start again, and replace files that hold other work")
    add("--count", type=whole_number(1, 60), metavar="N", help=f"show so many patterns of each kind (default: {COUNT})")
    add_option(parser, "output", metavar="PICTURE", help="draw the patterns, or the plots, in this SVG, PDF or PNG")
    add_options(parser, "jobs", "cluster", "seed", "json", "quiet")


def run(arguments: argparse.Namespace) -> None:
    if arguments.output:
        picture_format(arguments.output)
    match arguments.words:
        case ["learn", method, file]:
            _learn(arguments, method, file)
        case ["show", policy]:
            _show(arguments, policy)
        case _:
            raise IkuError(f"write `iku urgency learn {'|'.join(DEFAULTS)} FILE` or `iku urgency show POLICY`")


def _learn(arguments: argparse.Namespace, method: str, name: str) -> None:
    if method not in DEFAULTS:
        raise IkuError(f"{method!r} is no method{suggestion(method, DEFAULTS)}: use {', '.join(DEFAULTS)}")
    file = Path(name)
    if name in (*POLICIES, "nofile") or file.suffix.lower() in (".dat", *SUFFIXES):
        raise IkuError(f"{name} cannot be the checkpoint's name: give one such as mine.h5")
    check_destination(file)
    _refuse_others(arguments, method, [*DEFAULTS[method], "blocks", *["records"] * (method == "balance")])
    from iku.experiments.urgency.balance import finished_games
    from iku.experiments.urgency.learning import Learning, is_released_plot
    from iku.outputs.importing import read_table
    from iku.records.collection import read_games, record_files
    from iku.views.urgencies import learning_plot

    plot = Path(arguments.output or file.with_suffix(".svg"))
    settings = {key: value for key in DEFAULTS[method] if (value := getattr(arguments, key)) is not None}
    blocks = BLOCKS[method] if arguments.blocks is None else arguments.blocks
    inputs = itertools.chain(_policy_files(arguments.start), record_files(arguments.records or ()))
    with Claim(inputs, force=arguments.force) as claim:
        claim.overview(plot, of=file, work="urgency learn", released=is_released_plot)
        records = finished_games(read_games(arguments.records)) if arguments.records else []
        learning = Learning(claim, method, file, settings, records=records, seed=arguments.seed)
        try:
            with Progress("Learning", unit="blocks", total=blocks, quiet=arguments.quiet) as progress:
                progress.update(learning.blocks)
                learning.learn(
                    blocks,
                    jobs=arguments.jobs,
                    cluster=arguments.cluster,
                    watch=lambda: progress.update(learning.blocks, note=f"entropy {learning.latest['Entropy']:.2f}"),
                )
        except KeyboardInterrupt:
            if learning.rows:
                _report(learning, None, as_json=arguments.json)
            raise
        runs = {method: read_table(learning.table_file, titled="Block")}
        write_bytes(plot, learning_plot(runs, picture_format(plot)))
        _report(learning, plot, as_json=arguments.json)


def _report(learning: "Learning", plot: Path | None, *, as_json: bool) -> None:
    last = learning.latest
    if as_json:
        names = ("blocks", "games", "over_zero", "over_zero_margin", "over_manual", "over_manual_margin")
        figures = dict(zip((*names, "entropy", "uniform_entropy", "error"), last.values(), strict=True))
        files = {"table": str(learning.table_file), "plot": plot and str(plot)}
        print_json(figures | {"blocks": learning.blocks, "games": round(last["Games"])} | files)
        return
    size = learning.settings["size"]
    print(
        f"{learning.file} has learned for {learning.blocks} block{'s' * (learning.blocks != 1)}.\n"
        f"In random games on {size}x{size} it leads zero by {last['Zero']:+.1f} ±{last['ZeroMargin']:.1f} points, "
        f"and manual by {last['Manual']:+.1f} ±{last['ManualMargin']:.1f}.\n"
        f"A move has {last['Entropy']:.2f} bits of entropy, where a uniform one has {last['UniformEntropy']:.2f}.\n"
        f"The log is {learning.table_file}{f', and its plots are {plot}' if plot else ''}."
    )


def _show(arguments: argparse.Namespace, name: str) -> None:
    _refuse_others(arguments, "show", ["count"])
    from iku.experiments.urgency.extremes import extremes
    from iku.models.policies import load_policy
    from iku.views.urgencies import tiles_picture, tiles_text

    policy = load_policy(name)
    most, least = extremes(policy, arguments.count or COUNT)
    groups = {"Most urgent": most, "Least urgent": least}
    if arguments.output:
        with Claim(_policy_files(name), force=arguments.force) as claim:
            claim.file(arguments.output, work=f"urgency show {Path(name).name}")
            write_bytes(arguments.output, tiles_picture(groups, picture_format(arguments.output)))
    if arguments.json:
        listed: dict[str, Any] = {
            key: [{"rows": t.rows, "placement": t.placement, "urgency": t.urgency, "share": t.share} for t in tiles]
            for key, tiles in (("most", most), ("least", least))
        }
        print_json(listed | {"capture": policy.capture, "escape": policy.escape})
    else:
        print(tiles_text(groups))
        print(f"A capture adds {policy.capture:,.0f} for each stone, and an escape {policy.escape:,.0f}.")


def _refuse_others(arguments: argparse.Namespace, word: str, allowed: list[str]) -> None:
    for key in (*_SETTINGS, "blocks", "records", "count"):
        if key not in allowed and getattr(arguments, key) is not None:
            raise IkuError(f"--{key.replace('start', 'from')} does not apply to {word}; see `iku urgency --help`")


def _policy_files(name: str | None) -> list[str]:
    return [str(LEARNED_PATH)] + ([name] if name and name not in POLICIES else [])


def _between(least: float, most: float) -> Any:
    def parse(text: str) -> float:
        if not least <= number(text) <= most:
            raise argparse.ArgumentTypeError(f"{text!r} is not from {least} to {most}")
        return float(text)

    return parse


def _with_defaults(key: str, summary: str) -> str:
    return f"{summary} ({_by_method({method: own[key] for method, own in DEFAULTS.items() if key in own})})"


def _by_method(values: dict[str, Any]) -> str:
    if len(values) == len(DEFAULTS) and len(set(values.values())) == 1:
        return f"default: {values['q']}"
    return ", ".join(f"{method}: {value}" for method, value in values.items())
