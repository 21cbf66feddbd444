"""Telling SGF from Ishi, and both from other files, by what a file holds."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from iku.errors import IkuError
from iku.records import ishi, sgf, sgf_syntax
from iku.records.game import Game
from iku.records.sources import DAMAGE, Member, as_fault
from iku.records.text import decode

_SGF_AT_LINE_START = re.compile(rf"(?<![^\r\n])[ \t]*+{sgf_syntax.START.pattern}")


class Record(NamedTuple):
    """One game of a file, found but not yet parsed. `parse` takes the source, and raises IkuError for a bad game."""

    source: str
    parse: Callable[[str], Game]


def format_of(head: str) -> str | None:
    """`"sgf"`, `"ishi"` or None, from the beginning of a file. Either format may quote the other in a comment."""
    start = _SGF_AT_LINE_START.search(head)
    if ishi.TELLING_LINE.search(head, 0, start.start() if start else len(head)):
        return "ishi"
    return "sgf" if sgf_syntax.START.search(head) else None


def find_records(member: Member, *, named: bool) -> Iterator[Record]:
    """A file's records. One that is no record has none, unless its suffix, or being `named`, promised some."""
    parsers = _parsers(member, promised=named or member.suffix in sgf.SUFFIXES)
    first, second = next(parsers, None), next(parsers, None)
    if first and second:
        for number, parse in enumerate(chain([first, second], parsers), 1):
            yield Record(f"{member.name}#{number}", parse)
    elif first:
        yield Record(member.name, first)


def refusal(fault: IkuError) -> Callable[[str], Game]:
    def parse(source: str) -> Game:
        raise fault

    return parse


def _parsers(member: Member, *, promised: bool) -> Iterator[Callable[[str], Game]]:
    try:
        texts = decode(member.stream, lambda block: format_of(block.decode("latin-1")) != "ishi")
        head = next(texts, "")
        opens_as_record = ishi.OPENING.match(head) or sgf_syntax.START.match(head.lstrip())
        found = format_of(head) if promised or opens_as_record or member.suffix in ishi.SUFFIXES else None
        if not found and not promised:
            return
        records: Iterator[Any] = (ishi.events if found == "ishi" else sgf_syntax.main_lines)(chain([head], texts))
        parse: Callable[..., Game] = ishi.parse_game if found == "ishi" else sgf.parse_game
        record = None
        for record in records:
            yield refusal(record) if isinstance(record, IkuError) else partial(parse, record)
        if record is None:
            raise IkuError("the file holds no SGF or Ishi record" if head.strip() else "the file is empty")
    except (*DAMAGE, IkuError) as error:
        yield refusal(as_fault(error))
