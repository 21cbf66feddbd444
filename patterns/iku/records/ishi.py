"""The Ishi standard format, which COSMOS wrote: one keyword a line. It holds games of Go only."""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from iku.errors import IkuError
from iku.records.assembly import COLOURS, LATE_SETUP, UNREADABLE_MOVE, Draft, written_header
from iku.records.game import Game, Note
from iku.records.text import MAX_RECORD_CHARACTERS, TOO_LONG
from iku.rules.board import move_rows
from iku.rules.moves import BLACK, PASS, WHITE, point_name

Event = list[tuple[str, str]]
"""The lines of one game, without commentary: each is a keyword in capitals, and the rest."""

SUFFIXES = (".go", ".prb", ".ishi")
OPENING = re.compile(r"(?i)\s*+(?:EVENT|BOARDSIZE|BLACK|WHITE|SETUP|REMARK|COM|[BW][ \t]+1)\b")
TELLING_LINE = re.compile(
    r"(?i)(?<![^\r\n])[ \t]*+(?:BOARDSIZE[: \t]+\d|SETUP[ \t]+[BW]\s|[BW][ \t]+\d+[ \t]+(?:[A-Z]\d\d?|PASS)\b)"
)

_HEADERS = {"EVENT": "EV", "BLACK": "PB", "WHITE": "PW", "DATE": "DT", "PLACE": "PC", "RESULT": "RE"}
_HEADERS |= {"KOMI": "KM", "HANDICAP": "HA", "BOARDSIZE": "SZ"}
_KEYWORDS = {name: keyword for keyword, name in _HEADERS.items()}
_NESTING = {"VAR": 1, "VARIATION": 1, "DIAGRAM": 1, "ENDVAR": -1, "ENDVARIATION": -1, "ENDDIAGRAM": -1}
# Ranks and the like have no keyword, so they travel in remarks, which other readers ignore.
_SGF_REMARK = re.compile(r"(?i)SGF ([A-Z]{2}) (.*)")
_LINE_END = re.compile(r"[\r\n\x1a]+")


def events(texts: Iterable[str]) -> Iterator[Event | IkuError]:
    """Each game's lines, or its fault. Raises IkuError past the limit of size."""
    event: Event = []
    characters, in_comment, begun = 0, False, False
    for line in _lines(texts):
        characters += len(line) + 1
        if characters > MAX_RECORD_CHARACTERS:
            raise IkuError(TOO_LONG)
        keyword, rest, *_ = *line.split(None, 1), "", ""
        keyword = keyword.upper().rstrip(":")
        if in_comment or keyword == "COM":
            in_comment = keyword != "ENDCOM"
            continue
        if keyword == "EVENT" and begun:
            yield event
            event, characters = [], 0
        begun = begun or keyword in ("EVENT", "SETUP") or (keyword in COLOURS and bool(TELLING_LINE.match(line)))
        event.append((keyword, rest))
    yield IkuError("the file ends inside a comment: ENDCOM is missing") if in_comment else event


def parse_game(event: Event, source: str = "") -> Game:
    """The main line of one of `events`. Raises IkuError if it is of no use."""
    lines, closed = _main_line(event)
    draft = Draft("go", _read_header(lines), cut="" if closed else "a variation or diagram has no end")
    points, moves = _points_by_name(draft.size), list[tuple[int, int]]()
    for keyword, rest in lines:
        if keyword in COLOURS:
            *number, name = rest.upper().split() or [""]
            if name not in points or len(number) > 1:
                draft.cut = "" if name.startswith("RESIGN") else UNREADABLE_MOVE
                break
            moves.append((COLOURS[keyword], points[name]))
        elif keyword == "SETUP":
            if moves:
                draft.cut = LATE_SETUP
                break
            _set_up(rest, draft)
    return draft.finish(move_rows(moves), source)


def format_game(game: Game, notes: Mapping[int, Note] | None = None) -> str:
    """The game as one event. `notes` go by the index of their move, from 0; the format has no labels."""
    if game.kind != "go":
        raise IkuError(f"the Ishi format holds only Go: give a {game.kind.title()} record a name that ends in .sgf")
    header = written_header(game)
    lines = [f"EVENT {header.pop('EV', '')}".rstrip(), f"BOARDSIZE {game.size}"]
    lines += [f"{_KEYWORDS.get(name, f'REMARK SGF {name}')} {text}" for name, text in header.items()]
    for colour in (BLACK, WHITE):
        if stones := [game.name(point) for owner, point in game.setup_rows.tolist() if owner == colour]:
            lines.append(f"SETUP {colour.letter} {' '.join(stones)}")
    board = game.board(0)
    for index, (colour, point) in enumerate(game.moves):
        lines.append(f"{colour.letter} {index + 1} {game.name(point).upper()}")
        before = board.stones
        board.play(colour, point)
        if prisoners := np.flatnonzero(before > board.stones).tolist():
            lines.append(f"PRISONER {' '.join(map(game.name, prisoners))}")
        if notes and index in notes and notes[index].comment:
            lines += ["COM", *map(_comment_line, notes[index].comment.splitlines()), "ENDCOM"]
    return "\n".join(line.replace("\x1a", " ") for line in lines) + "\n\n"


def _comment_line(line: str) -> str:
    return f"> {line}" if "ENDCOM" in line.upper() else line


def _lines(texts: Iterable[str]) -> Iterator[str]:
    unfinished: list[str] = []
    characters = 0
    for text in texts:
        *whole, rest = _LINE_END.split(text)
        if whole:
            whole[0] = "".join(unfinished) + whole[0]
            unfinished, characters = [], 0
        yield from whole
        unfinished.append(rest)
        characters += len(text)
        if characters > MAX_RECORD_CHARACTERS:
            raise IkuError(TOO_LONG)
    yield "".join(unfinished)


def _main_line(event: Event) -> tuple[Event, bool]:
    """The lines outside variations and diagrams, and whether all of those were closed."""
    lines, depth = [], 0
    for line in event:
        depth = max(depth + _NESTING.get(line[0], 0), 0)
        if not depth:
            lines.append(line)
    return lines, not depth


def _read_header(lines: Event) -> dict[str, str]:
    header = {}
    for keyword, rest in lines:
        if keyword in _HEADERS:
            header[_HEADERS[keyword]] = " ".join(rest.split())
        elif keyword == "REMARK" and (remark := _SGF_REMARK.match(" ".join(rest.split()))):
            header[remark[1].upper()] = remark[2]
    return header


def _set_up(text: str, draft: Draft) -> None:
    colour, points = None, _points_by_name(draft.size)
    for word in re.findall(r"[^\s,;]+", text.upper()):
        if word in ("B", "BLACK", "W", "WHITE"):
            colour = COLOURS[word[0]]
        elif colour and points.get(word, PASS) != PASS:
            draft.stones.flat[points[word]] = colour
        else:
            raise IkuError("a set-up stone is unreadable, off the board or of no colour")


@functools.cache
def _points_by_name(size: int) -> dict[str, int]:
    return {point_name(point, size).upper(): point for point in range(PASS, size * size)}
