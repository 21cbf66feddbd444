"""SGF's syntax: finding each game's main line in a stream of text, and repairing it for sgfmill's parser.

sgfmill wants a whole collection in memory and loses all of it to one fault, so games are parted here first.
"""

import re
from collections.abc import Generator, Iterable, Iterator

from sgfmill import sgf_grammar

from iku.errors import IkuError
from iku.records.text import MAX_RECORD_CHARACTERS, TOO_LONG, split_before

Node = dict[str, list[bytes]]

MAX_NESTING, MAX_ITEMS = 20_000, 500_000
_TOO_DEEP = f"variations are nested more than {MAX_NESTING:,} deep"
RUN = "PLAINMOVES"
"""The property that stands for a run of plain move nodes, packed three letters a move: `BpdWdd`."""
START = re.compile(r"\((?=\s*+(?:;\s*+(?:[A-Za-z]++\s*+\[|[;()]|\Z)|[A-Z]{1,2}\[))")

# A group that repeats possessively is also atomic: before Python 3.11.5, a failed round of it moved the position.
# Writers forget to escape "]", so it closes a value only where something that may follow a value does follow.
_VALUE = r"\[(?>[^\]\\]++|\\.|\](?!\s*+(?:[\[;)]|\(\s*+[;(]|[A-Za-z]++\s*+\[)))*+\]"
# The first branch is the quick one: without a backslash, "])" can only be the end of a value and of a variation.
_UP_TO_BRACKET = re.compile(rf"[^()\\]*+(?:(?<=\])|(?<=\]\n)|(?<=\]\r\n))(?=\))|(?>[^\[()]++|{_VALUE})*+", re.DOTALL)
_WORD_OR_VALUE = re.compile(rf"[A-Za-z]++|{_VALUE}".encode(), re.DOTALL)
_OPENS_WITH = r"\((?=\s*+;(?:\s*+[A-Z]++\[[^\]\\]*+\]){0,40}?\s*+(?:%s)\[[^\]\\]*+\])"
_SURE_ROOT = re.compile(_OPENS_WITH % "FF|GM|CA")
_LIKELY_ROOT = re.compile(_OPENS_WITH % "SZ|PB|PW")
_CLOCK = re.compile(rb"(?:[BW]L|O[BW])\[[-0-9.]*+\]")
_MOVE = rb";[BW]\[[a-z][a-z]\]"
# The regex engine's cost is in its loops, so it takes six moves at a stride where it can.
_PLAIN_RUN = re.compile(rb"(?>(?:%s|%s)\s*+(?>%s\s*+)*+(?=[;)]))++" % (_MOVE * 6, _MOVE, _CLOCK.pattern))
_UNCLOSED_PROPERTY = re.compile(rb"[A-Z]\[")


def main_lines(texts: Iterable[str]) -> Iterator[str | IkuError]:
    """Each game's main line without its round brackets, or its fault. Raises IkuError past the limits."""
    pending, unfinished = "", 0
    for text in texts:
        pending += text
        if "(" * (MAX_NESTING + 1) in text:
            raise IkuError(_TOO_DEEP)
        # Waiting for an unfinished game to double keeps the time linear.
        if len(pending) < min(2 * unfinished, MAX_RECORD_CHARACTERS):
            continue
        *ended, pending = split_before(_SURE_ROOT, pending)
        for stretch in ended:
            yield from _all_games(stretch)
        pending = yield from _closed_games(pending)
        unfinished = len(pending)
        if unfinished > MAX_RECORD_CHARACTERS:
            raise IkuError(TOO_LONG)
    for stretch in split_before(_SURE_ROOT, pending):
        yield from _all_games(stretch)


def parse_nodes(main_line: str) -> list[Node]:
    """The nodes of a main line, with values still escaped, in UTF-8."""
    source = _PLAIN_RUN.sub(_pack, f"(;{main_line.lstrip().removeprefix(';')})".encode())
    if len(source) > MAX_ITEMS and source.count(b";") + source.count(b"[") > MAX_ITEMS:
        raise IkuError(f"the main line has more than {MAX_ITEMS:,} nodes and values")
    try:
        nodes = _parse(source)
    except ValueError:
        try:
            nodes = _parse(_WORD_OR_VALUE.sub(_repair, source))
        except ValueError:
            raise IkuError("the record holds text that is not SGF") from None
    values = (value for node in nodes for values in node.values() for value in values if b"[" in value)
    if any(_UNCLOSED_PROPERTY.search(value, value.rfind(b"]") + 1) for value in values):
        raise IkuError("a value swallows the next property: its encoding is not the one that CA names, or ] is missing")
    return nodes


def _all_games(stretch: str) -> Iterator[str | IkuError]:
    """The games of a stretch of text that nothing will be added to."""
    rest = yield from _closed_games(stretch)
    # The games after an unclosed one have so far looked like its variations.
    for piece in split_before(_LIKELY_ROOT, rest):
        if START.search((yield from _closed_games(piece))):
            yield IkuError("the file ends inside the game, or a closing bracket is missing")


def _closed_games(text: str) -> Generator[str, None, str]:
    """Yields main lines, and returns the text after the last whole game."""
    position = 0
    while (start := START.search(text, position)) and (game := _scan_game(text, start.end())):
        main_line, position = game
        yield main_line
    return text[position:]


def _scan_game(text: str, position: int) -> tuple[str, int] | None:
    """The main line and the end of the game that opens before `position`; None if it does not close."""
    parts, depth, on_main_line = [], 1, True
    while depth:
        stretch = _UP_TO_BRACKET.match(text, position)
        assert stretch, "the pattern matches an empty string too"
        bracket, position = text[stretch.end() : stretch.end() + 1], stretch.end() + 1
        if bracket not in ("(", ")"):
            return None
        if on_main_line:
            parts.append(stretch[0])
        on_main_line &= bracket == "("
        depth += 1 if bracket == "(" else -1
        if depth > MAX_NESTING:
            raise IkuError(_TOO_DEEP)
    return "".join(parts), position


def _pack(run: re.Match[bytes]) -> bytes:
    """sgfmill spends 4 µs on a node, and most records are little but one run of moves."""
    moves = _CLOCK.sub(b"", run[0]) if b"L" in run[0] or b"O" in run[0] else run[0]
    return b";%s[%s]" % (RUN.encode(), moves.translate(None, b";[] \t\n\r\f\v"))


def _parse(source: bytes) -> list[Node]:
    nodes = sgf_grammar.parse_sgf_game(source).sequence
    if any("" in node for node in nodes):
        raise ValueError("sgfmill has dropped a name in lower case")
    return nodes


def _repair(token: re.Match[bytes]) -> bytes:
    """Put a lower-case name into capitals, and escape the brackets within a value."""
    if token[0].startswith(b"["):
        return b"[%s]" % re.sub(rb"(?s)(\\.)|\]", lambda found: found[1] or rb"\]", token[0][1:-1])
    return token[0].upper() if token[0].islower() else token[0]
