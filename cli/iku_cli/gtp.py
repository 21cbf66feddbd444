"""Be a GTP engine on standard input and output, for Sabaki, Lizzie, GoGui, KGS or `iku stats`."""

import argparse
import os
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

import iku
from iku.errors import IkuError
from iku.gtp.server import Server
from iku.gtp.session import Session
from iku.players.grammar import parse_player
from iku.players.spec import PlayerSpec
from iku.rules.results import RULES
from iku_cli.options import add_options

if TYPE_CHECKING:
    from iku.analysis import Player

USAGE = "[PLAYER] [options]"
EXAMPLES = """
    iku gtp --setup
    iku gtp pro temperature=0.5
    iku gtp model mine.h5
"""
LIZZIE_VERSION = "0.17"
"""Lizzie takes every engine but KataGo for Leela Zero, and warns of one older than 0.15."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="PLAYER", help="who plays (default: pro)")
    parser.add_argument("--setup", action="store_true", help="compile the kernels, and print what to paste into a GUI")
    parser.add_argument(
        "--lizzie", action="store_true", help=f"give the version as {LIZZIE_VERSION}, as Lizzie expects"
    )
    add_options(parser, "size", "komi", "rules", "seed", "quiet")


def run(arguments: argparse.Namespace) -> None:
    spec = parse_player(arguments.words or ["pro"])
    if spec.word == "curses":
        raise IkuError("curses needs the keyboard, which GTP has taken: use `iku play curses pro`")
    for file in spec.files:
        if not os.path.exists(file):
            raise IkuError(f"there is no checkpoint {os.path.abspath(file)}: `iku study` makes one")
    if arguments.setup:
        _load(spec, None).close()
        from iku.search.judging import warm_up

        warm_up()
        print(_instructions(spec, arguments))
        return
    replies, version = sys.stdout.buffer, LIZZIE_VERSION if arguments.lizzie else iku.__version__
    with redirect_stdout(sys.stderr):
        session = Session(lambda: _load(spec, arguments.seed), size=arguments.size, komi=arguments.komi)
        session.rules = RULES[arguments.rules]
        Server(session, replies, version=version).serve(sys.stdin.buffer)


def _load(spec: PlayerSpec, seed: int | None) -> "Player":
    """The player, after a move that compiles or loads the kernels of a game."""
    from iku.analysis import Limit
    from iku.rules.board import Board

    player, board = spec.build(seed=seed), Board(handicap=2)
    board.play("white", "R4")
    if spec.ranks:
        player.choose(board, limit=Limit(playouts=1))
        player.reseed(seed)
    return player


def _instructions(spec: PlayerSpec, arguments: argparse.Namespace) -> str:
    """Paths are whole, since a GUI starts its engine in another folder. All three read double quotes."""
    import shutil
    import subprocess
    import sysconfig

    script = shutil.which("iku", path=sysconfig.get_path("scripts"))
    program, *words = [script] if script else [sys.executable, "-m", "iku_cli"]
    words += ["gtp", *spec.with_files({file: os.path.abspath(file) for file in spec.files}).words]
    words += [] if arguments.seed is None else ["--seed", str(arguments.seed)]
    words += [] if arguments.rules == "chinese" else ["--rules", arguments.rules]
    quoted = subprocess.list2cmdline
    return (
        "The kernels are compiled.\n\n"
        f"Sabaki (Engines > Manage Engines)\n  Path:       {program}\n  Arguments:  {quoted(words)}\n\n"
        f"Lizzie (Settings > Engine)\n  {quoted([program, *words, '--lizzie'])}\n\n"
        f"GoGui (Program > New Program)\n  {quoted([program, *words])}"
    )
