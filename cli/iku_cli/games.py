"""Audit a collection: sizes, lengths, players, ranks, handicaps, dates, results, duplicates and faults.

With -o, also write the games that pass the filters: as SGF to a name that ends in .sgf or .sgf.gz, one file a game
to a folder, and as Ishi to any other name. Only the main line and the game's details are written.
"""

import argparse
import dataclasses
import json
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

from iku.errors import IkuError
from iku.rules.grids import KINDS
from iku.rules.moves import Colour
from iku_cli.eval import check_output
from iku_cli.filters import add_filters, selection_from
from iku_cli.options import add_option, add_options
from iku_cli.output import print_json
from iku_cli.progress import Progress

if TYPE_CHECKING:
    from iku.records.collection import Tally
    from iku.records.game import Game
    from iku.records.writing import Write

USAGE = "GAMES... [options]"
EXAMPLES = """
iku games allgames
iku games server.zip --size 19 --ranks 5d.. --lengths 100.. --near-unique -o strong.sgf.gz
iku games strong.sgf.gz --split 90,5,5 --split-by player -o strong.sgf
iku games old/*.go -o converted/
iku games game.sgf --moves
"""
PART_NAMES = {2: ("train", "test"), 3: ("train", "valid", "test")}
MAX_PARTS = 100


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="+", metavar="GAMES", help="files, folders, globs, archives, or allgames")
    add_option(parser, "output", help="write the games to this file, or to this FOLDER/")
    add("--format", choices=("sgf", "ishi"), help="of the files in a folder (default: sgf)")
    existing = parser.add_mutually_exclusive_group().add_argument
    existing("--append", action="store_true", help="let -o add to a file or folder")
    existing("--force", action="store_true", help="let -o replace a file")
    add("--split", type=_shares, metavar="SHARES", help="such as 90,5,5: write OUT-train, OUT-valid and OUT-test")
    add("--split-by", choices=("game", "player"), help="what no two parts may share (default: game)")
    add("--moves", action="store_true", help="print each game's set-up and moves as JSON, and no audit")
    add("--faults", action="store_true", help="name every faulty game, not only the first ten")
    add("--game", type=str.lower, choices=KINDS, help="only records of this game")
    add_options(parser, "json", "quiet")
    add_option(parser, "seed", default=0)
    add_filters(parser, counting=False)


def run(arguments: argparse.Namespace) -> None:
    _check_options(arguments)
    from iku.records.collection import Tally

    tally = Tally(warnings=None) if arguments.faults else Tally()
    if arguments.moves:
        _print_moves(_read(arguments, tally, "Reading"), tally)
        return
    from iku.records.audit import Audit
    from iku.records.splitting import LEFT_OUT
    from iku.views.audit import audit_text

    outputs, audit = _outputs(arguments), Audit()
    parts = _split(arguments) if arguments.split else repeat(0 if outputs else LEFT_OUT)
    written = dict.fromkeys(outputs, 0)
    with ExitStack() as stack:
        writers = [stack.enter_context(_writer(output, arguments)) for output in outputs]
        for game, part in zip(_read(arguments, tally, "Reading"), parts, strict=False):
            audit.add(game)
            if part != LEFT_OUT:
                writers[part](game)
                written[outputs[part]] += 1
    report: dict[str, Any] = audit.report(tally) | {"written": written}
    if arguments.json:
        print_json(report)
        return
    print(audit_text(report))
    for output, count in written.items():
        print(f"Wrote {count:,} game{'s' * (count != 1)} to {output}")
    if outputs and (dropped := report["games"] - sum(written.values())):
        print(f"Left out {dropped:,} whose players are in different parts")


def _shares(text: str) -> list[float]:
    try:
        shares = [float(word.strip("% ")) for word in text.replace("/", ",").replace(":", ",").split(",")]
    except ValueError:
        shares = []
    if not 2 <= len(shares) <= MAX_PARTS or min(shares) <= 0 or not math.isfinite(sum(shares)):
        raise argparse.ArgumentTypeError(f"{text!r} is not 2 to {MAX_PARTS} shares above 0, such as 90,10")
    return shares


def _check_options(arguments: argparse.Namespace) -> None:
    if arguments.split_by and not arguments.split:
        raise IkuError("--split-by needs the shares of the parts: add --split 90,10")
    if arguments.split and not arguments.output:
        raise IkuError("--split needs -o OUT, after which the parts are named")
    if arguments.moves and arguments.output:
        raise IkuError("--moves prints the games and -o writes them: give one of the two")
    if arguments.format and not (arguments.output and _is_folder(arguments.output)):
        raise IkuError("--format is for -o FOLDER/: a file's format follows its name, SGF for .sgf and else Ishi")


def _is_folder(name: str) -> bool:
    return name.endswith(("/", os.sep)) or os.path.isdir(name)


def _outputs(arguments: argparse.Namespace) -> list[str]:
    """The files or folders to write. Refuses now any that holds other work."""
    from iku.records.collection import files_of
    from iku.records.writing import part_path

    if not arguments.output:
        return []
    outputs = [arguments.output]
    if arguments.split:
        names = PART_NAMES.get(len(arguments.split)) or map(str, range(1, len(arguments.split) + 1))
        folder = _is_folder(arguments.output)
        outputs = [os.path.join(outputs[0], name, "") if folder else part_path(outputs[0], name) for name in names]
    for output in outputs:
        if _is_folder(output):
            if os.path.exists(output) and os.listdir(output) and not arguments.append:
                raise IkuError(f"{output} is not empty: name another folder, or --append to add to it")
            continue
        inputs = (file for source in arguments.sources for file in files_of(source))
        if os.path.isfile(output) and any(map(Path(output).samefile, inputs)):
            raise IkuError(f"{output} is among the games being read: write to another name")
        check_output(output, arguments.force or arguments.append)
    return outputs


def _writer(output: str, arguments: argparse.Namespace) -> AbstractContextManager["Write"]:
    from iku.records.writing import folder_writer, record_writer

    if _is_folder(output):
        return folder_writer(output, ".go" if arguments.format == "ishi" else ".sgf")
    return record_writer(output, append=arguments.append)


def _read(arguments: argparse.Namespace, tally: "Tally", label: str) -> Iterator["Game"]:
    from iku.records.collection import read_games

    selection = dataclasses.replace(selection_from(arguments), kind=arguments.game)
    games = read_games(arguments.sources, tally=tally, selection=selection)
    with Progress(label, quiet=arguments.quiet or arguments.moves) as progress:
        for game in games:
            progress.update(tally.fraction, 1, f"{tally.games:,} games")
            yield game


def _split(arguments: argparse.Namespace) -> Iterator[int]:
    from iku.records.collection import Tally
    from iku.records.splitting import split

    games = _read(arguments, Tally(quiet=True), "Planning the split")
    return iter(split(games, arguments.split, by_player=arguments.split_by == "player", seed=arguments.seed).tolist())


def _print_moves(games: Iterable["Game"], tally: "Tally") -> None:
    """One JSON object, printed a game at a time."""
    for index, game in enumerate(games):
        print("," if index else '{"games": [', json.dumps(_describe(game)), sep="\n", end="")
    print(f'\n], "skipped": {tally.skipped}}}')


def _describe(game: "Game") -> dict[str, Any]:
    stones = [(colour, game.name(point)) for colour, point in game.setup_rows.tolist()]
    stones.sort(key=lambda stone: (stone[1][0], int(stone[1][1:])))
    entry = {
        "size": game.size,
        "setup": {colour.letter: [name for owner, name in stones if owner == colour] for colour in Colour},
        "moves": [f"{colour.letter} {game.name(point)}" for colour, point in game.moves],
    }
    return entry | ({"game": game.kind} if game.kind != "go" else {}) | ({"cut": True} if game.cut else {})
