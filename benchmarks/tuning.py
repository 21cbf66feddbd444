"""What tuning a shipped model to one professional gains, on that player's moves in games that neither model studied.

    python benchmarks/tuning.py CORPUS "Takemiya Masaki" "Cho Chikun"

The model is tuned on the player's own moves in the train files, and both are scored on those in test.sgf.
"""

import tempfile
from pathlib import Path

from harness import corpus_parser, iku, print_table


def gain(report, figure, scale, digits):
    low, high = report["difference"]["intervals"][figure]
    return f"{report['difference'][figure] * scale:+.{digits}f} ± {(high - low) * scale / 2:.{digits}f}"


if __name__ == "__main__":
    parser = corpus_parser(__doc__)
    parser.add_argument("names", nargs="+", metavar="NAME")
    parser.add_argument("--model", default="pro")
    parser.add_argument("--valid", action="store_true", help="score on valid.sgf instead")
    arguments, rows = parser.parse_args(), []
    corpus, parent = arguments.corpus, arguments.model
    for name in arguments.names:
        with tempfile.TemporaryDirectory() as folder:
            tuned, own = Path(folder) / "tuned.h5", ("--by-player", name)
            games = iku("study", "model", tuned, *corpus.train(), *own, "--from", parent).json["games"]
            held_out = corpus.valid if arguments.valid else corpus.test
            before, after = iku("eval", parent, "model", tuned, held_out, *own).json["players"]
        top1 = f"{before['top1']:.1%}", f"{after['top1']:.1%}", gain(after, "top1", 100, 1)
        rows.append((name, f"{games:,}", after["games"], *top1, gain(after, "log_likelihood", 1, 3)))
    titles = f"Top-1, `{parent}`", "Tuned", "Gain, in points", "Gain in log-likelihood"
    print_table(("Player", "Games tuned on", "Games scored", *titles), rows)
