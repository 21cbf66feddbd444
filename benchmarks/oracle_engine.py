"""A GTP engine that knows the next move, and answers at once. It uses nothing of iku.

    python benchmarks/oracle_engine.py GAMES.sgf

Games that open alike must be told apart, so each needs a komi of its own: `with_distinct_komi` writes such a file.
The engine resigns unless it was sent that komi, the game's size and handicap, and exactly its moves so far.
"""

import sys
from pathlib import Path

from sgfmill import sgf, sgf_grammar, sgf_moves
from sgfmill.common import format_vertex

COMMANDS = (
    "protocol_version name version list_commands quit boardsize clear_board komi set_free_handicap play reg_genmove"
)


def parse(paths: list[Path]) -> list[sgf.Sgf_game]:
    trees = [tree for path in paths for tree in sgf_grammar.parse_sgf_collection(path.read_bytes())]
    return [sgf.Sgf_game.from_coarse_game_tree(tree) for tree in trees]


def with_distinct_komi(paths: list[Path], destination: Path, games: int | None = None) -> None:
    records = parse(paths)[:games]
    for index, record in enumerate(records):
        record.get_root().set("KM", index / 4 - 100)
    destination.write_bytes(b"".join(record.serialise(wrap=None) for record in records))


def script(record: sgf.Sgf_game) -> list[str]:
    """The commands that lead through a game."""
    board, moves = sgf_moves.get_setup_and_moves(record)
    handicap = sorted(format_vertex(point) for _, point in board.list_occupied_points())
    plays = [f"play {colour} {format_vertex(point)}".upper() for colour, point in moves]
    return [" ".join(["SET_FREE_HANDICAP", *handicap])] * bool(handicap) + plays


def serve(path: Path) -> None:
    scripts = {(record.get_size(), record.get_komi()): script(record) for record in parse([path])}
    size, komi, heard = 19, 0.0, []
    for line in sys.stdin:
        name, *arguments = line.upper().split()
        reply = {"NAME": "Oracle", "PROTOCOL_VERSION": "2", "LIST_COMMANDS": COMMANDS.replace(" ", "\n")}.get(name, "")
        if name == "BOARDSIZE":
            size = int(arguments[0])
        elif name == "KOMI":
            komi = float(arguments[0])
        elif name == "CLEAR_BOARD":
            heard = []
        elif name in ("PLAY", "SET_FREE_HANDICAP"):
            heard.append(" ".join([name, *(arguments if name == "PLAY" else sorted(arguments))]))
        elif name == "REG_GENMOVE":
            known = scripts.get((size, komi), [])
            coming = known[len(heard)].split() if len(heard) < len(known) and known[: len(heard)] == heard else []
            reply = coming[2] if coming[:2] == ["PLAY", arguments[0][0]] else "resign"
        sys.stdout.write(f"= {reply}\n\n")
        sys.stdout.flush()
        if name == "QUIT":
            return


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
