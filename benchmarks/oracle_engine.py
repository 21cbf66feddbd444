"""A GTP engine that knows the next move, and answers at once. It uses nothing of iku.

    python benchmarks/oracle_engine.py GAMES.sgf

Games that open alike must be told apart, so each needs a line and a komi of its own, as `with_distinct_komi` writes.
The engine resigns unless it was sent that komi, the game's size and handicap, and exactly its moves so far.
"""

import functools
import re
import sys
from pathlib import Path

from sgfmill import sgf, sgf_grammar, sgf_moves
from sgfmill.common import format_vertex

COMMANDS = (
    "protocol_version name version list_commands quit boardsize clear_board komi set_free_handicap play reg_genmove"
)
FIXED_REPLIES = {"NAME": "Oracle", "PROTOCOL_VERSION": "2", "LIST_COMMANDS": COMMANDS.replace(" ", "\n")}
KOMI = re.compile(rb"KM\[(.*?)\]")


def with_distinct_komi(source: Path, destination: Path, games: int | None = None) -> None:
    """Each komi ends in a half: a reader may take 375 for hundredths, or 3.75 for a count of stones."""
    trees = sgf_grammar.parse_sgf_collection(source.read_bytes())[:games]
    for index, tree in enumerate(trees):
        tree.sequence[0]["KM"] = [b"%d.5" % index]
    destination.write_bytes(b"".join(sgf_grammar.serialise_game_tree(tree, wrap=None) for tree in trees))


@functools.cache
def script(line: bytes) -> list[str]:
    """A game's size, and then the commands that lead through it."""
    record = sgf.Sgf_game.from_bytes(line)
    board, moves = sgf_moves.get_setup_and_moves(record)
    handicap = sorted(format_vertex(point) for _, point in board.list_occupied_points())
    plays = [f"play {colour} {format_vertex(point)}".upper() for colour, point in moves]
    return [f"{record.get_size()}", *[" ".join(["SET_FREE_HANDICAP", *handicap])] * bool(handicap), *plays]


def serve(path: Path) -> None:
    records = {float(found[1]): line for line in path.read_bytes().splitlines() if (found := KOMI.search(line))}
    size, komi, heard = "19", 0.0, []
    for line in sys.stdin:
        name, *arguments = line.upper().split()
        reply = FIXED_REPLIES.get(name, "")
        if name == "BOARDSIZE":
            size = arguments[0]
        elif name == "KOMI":
            komi = float(arguments[0])
        elif name == "CLEAR_BOARD":
            heard = [size]
        elif name in ("PLAY", "SET_FREE_HANDICAP"):
            heard.append(" ".join([name, *(arguments if name == "PLAY" else sorted(arguments))]))
        elif name == "REG_GENMOVE":
            known = script(records[komi]) if komi in records else []
            coming = known[len(heard)].split() if len(heard) < len(known) and known[: len(heard)] == heard else []
            reply = coming[2] if coming[:2] == ["PLAY", arguments[0][0]] else "resign"
        sys.stdout.write(f"= {reply}\n\n")
        sys.stdout.flush()
        if name == "QUIT":
            return


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
