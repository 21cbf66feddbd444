"""How often a player beats GNU Go level 10 on 19x19, with colours alternating and a komi of 7.5.

    python benchmarks/against_gnugo.py gnugo out/pro-gnugo

Run it again to go on after an interruption, or with more --games. GNU Go may resign, and its seed varies the games.
The first pass ends a game, which saves GNU Go from answering moves in a finished position; a second GNU Go then
settles the dead stones and counts by area.
"""

import argparse
import shlex
import sys

from iku.players.grammar import parse_player
from iku_cli.main import main

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gnugo", help="the program")
    parser.add_argument("output", help="the prefix of the table and the records")
    parser.add_argument("--player", default="pro")
    parser.add_argument("--level", default="10")
    parser.epilog = "Other options, such as --games, --jobs and --json, go to `iku match`."
    arguments, options = parser.parse_known_args()
    gnugo = shlex.join([arguments.gnugo, "--mode", "gtp", "--level", arguments.level, "--chinese-rules"])
    players = [*parse_player(arguments.player).words, "engine", gnugo + " --resign --seed {seed}"]
    conditions = ["--size", "19", "--games", "30", "--seed", "1", "--referee", gnugo + " --seed 1", "--passes", "1"]
    sys.exit(main(["match", *players, *conditions, "-o", arguments.output, *options]))
