"""How Hex and Havannah are written in SGF: by HexGui and HavannahGui, and in Little Golem's two dialects.

Little Golem writes no GM. It tags the first player's moves W, and yet calls that player Black in PB and RE.
"""

import re
from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from iku.errors import IkuError
from iku.records.assembly import COLOURS, UNREADABLE_MOVE, Draft
from iku.records.game import Game
from iku.rules.board import move_rows
from iku.rules.grids import Grid, HavannahGrid
from iku.rules.moves import RESIGN, SWAP_PIECES, SWAP_SIDES

LITTLE_GOLEM_SUFFIXES = {".hsgf": "hex", ".hgf": "havannah"}
_OTHER_SIDE = {"PB": "PW", "PW": "PB", "BR": "WR", "WR": "BR", "BT": "WT", "WT": "BT"}


def guess_kind(header: Mapping[str, str], opening: list[tuple[str, bytes]], source: str) -> str:
    """The game of a record without GM, from its event, its file's name, or its first (property, move) pairs."""
    event = header.get("EV", "").lower() if _is_little_golem(header) else ""
    for suffix, kind in LITTLE_GOLEM_SUFFIXES.items():
        if event.startswith(kind) or re.search(rf"(?i)\{suffix}(\.(gz|bz2|xz))?(#\d+)?$", source):
            return kind
    if opening and opening[0][0] == "W" and re.fullmatch(rb"[A-Za-z][0-9]{1,2}", opening[0][1]):
        return "havannah"
    return "hex" if any(move == b"swap" for _, move in opening) else "go"


def read_cell(word: str, grid: Grid) -> int | None:
    """A cell or special move in lower case, or outside Havannah the two letters of a Go point; else None."""
    if grid.kind != "havannah" and re.fullmatch("[a-z][a-z]", word):
        column, row = (ord(letter) - ord("a") for letter in word)
        return row * grid.size + column if max(row, column) < grid.size else None
    if grid.kind != "go":
        with suppress(IkuError):
            return RESIGN if word == "forfeit" else grid.parse(word)
    return None


def adopt_dialect(draft: Draft) -> None:
    """In Havannah White does move first, so Little Golem's moves are right and its header is turned round."""
    header = draft.header
    if draft.kind == "havannah" and not header.get("GM") and _is_little_golem(header):
        draft.grid = HavannahGrid(draft.size, counts_in_rows=True)
        draft.header = _turned_round({name: text for name, text in header.items() if (name, text) != ("RU", "LG")})


def read_moves(words: list[tuple[str, str]], draft: Draft) -> np.ndarray:
    """Rows from (B or W, move in lower case). An unreadable one cuts the draft."""
    is_hex, rows = draft.kind == "hex", []
    flipped = is_hex and not draft.header.get("GM") and bool(words) and words[0][0] == "W"
    old_hexgui = re.match(r"HexGui:0\.\d(?!\d)", draft.header.get("AP", ""))
    for index, (name, word) in enumerate(words):
        if is_hex and (word == "swap" or (word == "swap-pieces" and old_hexgui)):
            # Writers disagree on these words, but only after swap-sides does the same colour move again.
            again = [mover for mover, _ in words[index + 1 : index + 2]] == [name]
            word = "swap-sides" if again or word != "swap" else "swap-pieces"
        point = read_cell(word, draft.grid)
        if point is None:
            draft.cut = UNREADABLE_MOVE
            break
        rows.append((COLOURS[name].opponent if flipped else COLOURS[name], point))
    return move_rows(rows)


def suits_little_golem(game: Game, suffix: str) -> bool:
    """Whether a file's suffix asks for Little Golem's dialect, and that can hold the game."""
    if LITTLE_GOLEM_SUFFIXES.get(suffix) != game.kind or len(game.setup_rows):
        return False
    return game.board(0).to_move == game.grid.first and SWAP_SIDES not in game.move_rows[:, 1]


def little_golem_header(kind: str, header: Mapping[str, str]) -> dict[str, str]:
    header = {name: text for name, text in header.items() if name != "PL"}
    return _turned_round(header) | {"RU": "LG"} if kind == "havannah" else header


def little_golem_names(grid: Grid) -> dict[int, str]:
    if grid.kind == "hex":
        names = {point: "".join(chr(ord("a") + i) for i in divmod(point, grid.size))[::-1] for point in grid.points}
    else:
        names = {point: HavannahGrid(grid.size, counts_in_rows=True).name(point).upper() for point in grid.points}
    return names | {RESIGN: "resign", SWAP_PIECES: "swap"}


def _is_little_golem(header: Mapping[str, str]) -> bool:
    return "littlegolem" in header.get("SO", "").lower() or header.get("RU") == "LG"


def _turned_round(header: Mapping[str, str]) -> dict[str, str]:
    """The header with the players' colours exchanged."""
    turned = {_OTHER_SIDE.get(name, name): text for name, text in header.items()}
    if re.match(r"[BW](\+|$)", result := turned.get("RE", "")):
        turned["RE"] = COLOURS[result[0]].opponent.letter + result[1:]
    return turned
