"""Measure how fast one thread studies, predicts, plays out and searches, and print the signature of seeded work.

Speeds are by CPU time, after compilation. The signature changes whenever playouts or the search behave otherwise.
"""

import argparse
from dataclasses import asdict

from iku_cli.options import add_options, duration
from iku_cli.output import print_json
from iku_cli.progress import Progress

USAGE = "[options]"
EXAMPLES = """
    iku bench
    iku bench --seconds 5 --json
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seconds", type=duration, default=1.0, metavar="S", help="the least time for each speed (default: 1)"
    )
    add_options(parser, "json", "quiet")


def run(arguments: argparse.Namespace) -> None:
    from iku.experiments.bench import WORKLOADS, signature, speeds

    found = []
    with Progress("Measuring", unit="speeds", total=WORKLOADS, quiet=arguments.quiet) as progress:
        for speed in speeds(arguments.seconds):
            found.append(speed)
            progress.update(len(found))
        checksum = signature()
    if arguments.json:
        print_json({"speeds": list(map(asdict, found)), "signature": checksum})
        return
    for speed in found:
        print(f"{speed.work:12}{speed.player:27}{speed.board:12}{speed.per_second:>11,.0f} {speed.unit} a second")
    print(f"\nSignature: {checksum}")
