"""What SGF's properties mean: reading a main line as a Game, and writing one."""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle

import numpy as np
from sgfmill import sgf_grammar

from iku.errors import IkuError
from iku.records import connection
from iku.records.assembly import COLOURS, INFO_NAMES, LATE_SETUP, UNREADABLE_MOVE, Draft, written_header
from iku.records.game import Game, Note
from iku.records.sgf_syntax import RUN, Node, parse_nodes
from iku.rules.grids import Grid
from iku.rules.moves import BLACK, PASS, WHITE, Colour

SUFFIXES = (".sgf", ".sgfs", ".hsgf", ".hgf", ".mgt")

_KINDS = {"1": "go", "go": "go", "11": "hex", "hex": "hex", "havannah": "havannah"}
_GAME_NUMBERS = {"go": "1", "hex": "11", "havannah": "Havannah"}
_HEADER_NAMES = frozenset((*INFO_NAMES, "GM", "SZ", "KM", "HA", "AP"))
_SETUP = {"AE": 0, "AB": BLACK, "AW": WHITE}
_PACKED_PASS = b"{{"  # the character after z
_PACKED_MOVE = np.dtype([("colour", "u1"), ("point", "<u2")])
_OFF_BOARD = -9
_MOVES_A_LINE = 12


def parse_game(main_line: str, source: str = "") -> Game:
    """The game on one of `sgf_syntax.main_lines`. Raises IkuError if it is of no use."""
    nodes = parse_nodes(main_line)
    header = _read_header(nodes)
    draft = Draft(_read_kind(header, nodes, source), header)
    moves = _main_moves(nodes, draft)
    return draft.finish(_go_rows(moves, draft) if draft.kind == "go" else _connection_rows(moves, draft), source)


def format_game(
    game: Game,
    notes: Mapping[int, Note] | None = None,
    *,
    suffix: str = ".sgf",
    variations: Mapping[int, tuple[Sequence[int], str]] | None = None,
    properties: Mapping[str, str] | None = None,
) -> str:
    """The game as SGF, in the dialect of a file's suffix, with further `properties` in its root.

    `notes` and `variations` go by the index of their move, from 0. A variation is the points played instead of that
    move, by each colour in turn, and a comment.
    """
    kind, header, names, tags = f"GM[{_GAME_NUMBERS[game.kind]}]", written_header(game), _point_names(game.grid), " BW"
    if connection.suits_little_golem(game, suffix):
        kind, header = "", connection.little_golem_header(game.kind, header)
        names, tags = connection.little_golem_names(game.grid), " WB" if game.kind == "hex" else tags
    root = f"(;FF[4]{kind}CA[UTF-8]SZ[{game.size}]"
    root += "".join(f"{name}[{_escape(text)}]" for name, text in {**header, **(properties or {})}.items())
    for colour in (BLACK, WHITE):
        if stones := "".join(f"[{names[point]}]" for owner, point in game.setup_rows.tolist() if owner == colour):
            root += f"A{colour.letter}{stones}"
    nodes = [f";{tags[colour]}[{names[point]}]" for colour, point in game.move_rows.tolist()]
    for index, note in (notes or {}).items():
        labels = (f"[{names[point]}:{_escape(text)}]" for point, text in note.labels.items() if point >= 0)
        nodes[index] += f"C[{_escape(note.comment)}]" if note.comment else ""
        nodes[index] += f"LB{values}" if (values := "".join(labels)) else ""
    # The game goes on in each first branch, so the variations close from the last back to the first.
    for index, (line, comment) in sorted((variations or {}).items(), reverse=True):
        colours = cycle((colour := Colour(game.move_rows[index, 0]), colour.opponent))
        first, *rest = (f";{tags[next(colours)]}[{names[point]}]" for point in line)
        nodes[index] = f"({nodes[index]}"
        nodes[-1] += f")\n({first}C[{_escape(comment)}]{''.join(rest)})"
    lines = ("".join(nodes[start : start + _MOVES_A_LINE]) for start in range(0, len(nodes), _MOVES_A_LINE))
    return "\n".join([root, *lines]) + ")\n"


def _escape(text: str) -> str:
    # An opening bracket needs no escape, but without one a text that ends in "A[" looks like a damaged record.
    return re.sub(r"[\[\]\\]", r"\\\g<0>", text)


@functools.cache
def _point_names(grid: Grid) -> dict[int, str]:
    if grid.kind != "go":
        return {point: grid.name(point) for point in (*grid.special_moves, *grid.points)}
    size = grid.size
    return {PASS: ""} | {p: chr(ord("a") + p % size) + chr(ord("a") + p // size) for p in range(size * size)}


def _text(value: bytes) -> str:
    return " ".join((sgf_grammar.simpletext_value(value) if b"\\" in value else value).decode(errors="replace").split())


def _word(value: bytes) -> bytes:
    return b"".join(value.lower().split())


def _read_header(nodes: list[Node]) -> dict[str, str]:
    """The first value of each property that describes the game, wherever it stands."""
    header: dict[str, str] = {}
    for node in nodes:
        for name, values in node.items():
            if name in _HEADER_NAMES and not header.get(name):
                header[name] = _text(values[0])
    return header


def _read_kind(header: dict[str, str], nodes: list[Node], source: str) -> str:
    if game := header.get("GM"):
        if game.lower() not in _KINDS:
            raise IkuError(f"not a record of Go, Hex or Havannah (GM[{game[:20]}])")
        return _KINDS[game.lower()]
    opening = [(name, node[name][0]) for node in nodes[:4] for name in (RUN, *COLOURS) if name in node]
    return connection.guess_kind(header, opening, source)


def _main_moves(nodes: list[Node], draft: Draft) -> Iterator[tuple[str, bytes]]:
    """Yields (B, W or RUN, its value), and gives the draft the set-up that comes before them."""
    begun = False
    for node in nodes:
        if not node.keys().isdisjoint(_SETUP):
            if begun:
                draft.cut = LATE_SETUP
                return
            _set_up(node, draft)
        if "PL" in node and not begun:
            draft.header["PL"] = _text(node["PL"][0])
        moves = {(name, value) for name in (RUN, "B", "W") if name in node for value in node[name]}
        if len(moves) > 1:
            draft.cut = "a node holds several moves"
            return
        begun |= bool(moves)
        yield from moves


def _set_up(node: Node, draft: Draft) -> None:
    for name, colour in _SETUP.items():
        for word in map(_word, node.get(name, ())):
            if not word or (word == b"tt" and draft.size <= 19):
                continue
            corners = [connection.read_cell(corner, draft.grid) for corner in word.decode().split(":", 1)]
            points = [point for point in corners if point is not None and point >= 0]
            if len(points) < len(corners):
                raise IkuError("a set-up stone is unreadable or off the board")
            rows, columns = zip(*(divmod(point, draft.grid.width) for point in points), strict=True)
            draft.stones[min(rows) : max(rows) + 1, min(columns) : max(columns) + 1] = colour


def _go_rows(moves: Iterator[tuple[str, bytes]], draft: Draft) -> np.ndarray:
    packed = []
    for name, value in moves:
        word = _word(value) if name != RUN else b""
        if name == RUN and len(value) % 3 == 0:
            packed.append(value)
        elif name != RUN and word in (b"", b"pass"):
            packed.append(name.encode() + _PACKED_PASS)
        elif len(word) == 2 and word.isalpha():
            packed.append(name.encode() + word)
        else:
            draft.cut = "" if word == b"resign" else UNREADABLE_MOVE
            break
    triples = np.frombuffer(b"".join(packed), _PACKED_MOVE)
    rows = np.empty((len(triples), 2), np.int16)
    rows[:, 0] = (triples["colour"] == ord("W")) + 1
    rows[:, 1] = points = _points_by_letters(draft.size).take(triples["point"])
    if points.min(initial=0) == _OFF_BOARD:
        draft.cut = UNREADABLE_MOVE
        return rows[: points.argmin()]
    return rows


@functools.cache
def _points_by_letters(size: int) -> np.ndarray:
    """The point for two letters that are read as one little-endian number."""
    points, first = np.full((256, 256), _OFF_BOARD, np.int16), ord("a")
    # "tt" is a pass, unless the board is large enough to overwrite it.
    points[ord("t"), ord("t")] = points[_PACKED_PASS[0], _PACKED_PASS[1]] = PASS
    points[first : first + size, first : first + size] = np.arange(size * size).reshape(size, size)
    return points.ravel()


def _connection_rows(moves: Iterator[tuple[str, bytes]], draft: Draft) -> np.ndarray:
    connection.adopt_dialect(draft)
    words: list[tuple[str, str]] = []
    for name, value in moves:
        words += re.findall("([BW])(..)", value.decode()) if name == RUN else [(name, _word(value).decode())]
    return connection.read_moves(words, draft)
