"""The options that choose games and moves, shared by every command that reads a collection."""

import argparse
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from iku.records.facts import ENDINGS, WINNERS, Date, name_words, read_date, read_rank
from iku.rules.grids import KINDS
from iku.rules.moves import MAX_SIZE, MIN_SIZE, Colour, parse_colour
from iku_cli.options import whole_number

if TYPE_CHECKING:
    from iku.records.selection import Selection

T = TypeVar("T", int, Date)


def add_filters(parser: argparse.ArgumentParser, *, counting: bool = True) -> None:
    """`counting` adds the options that count only some of a game's moves."""
    numbers = _range_of(_read_number, "100..250, 100.. or 2")
    ranks = _range_of(read_rank, "5k..2d, 1p.. or 9p")
    add = parser.add_argument_group("which games (a RANGE is A..B, A.., ..B or one value)").add_argument
    if "--game" not in parser._option_string_actions:
        add("--game", type=str.lower, choices=KINDS, help="default: go, unless the first records are all of another")
    if "--size" not in parser._option_string_actions:
        add("--size", type=whole_number(MIN_SIZE, MAX_SIZE), metavar="N", help="only this board size")
    if "--games" not in parser._option_string_actions:
        add("--games", type=whole_number(1), metavar="N", help="only the first N that pass the filters")
    add("--lengths", type=numbers, metavar="RANGE", help="number of moves, such as 100..")
    add("--name", type=player_name, action="append", help="one player has these words in their name (may be repeated)")
    add("--ranks", type=ranks, metavar="RANGE", help="both players' ranks, such as 5k..2d")
    add("--handicap", type=numbers, metavar="RANGE", help="handicap stones; 0 for even games")
    add("--dates", type=date_range, metavar="RANGE", help="such as 1980..1989-06")
    results = (*WINNERS, *ENDINGS)
    add("--result", type=str.lower, choices=results, action="append", metavar="R", help=", ".join(results))
    add("--unique", action="store_true", help="drop repeats of a game, up to symmetry")
    add("--near-unique", action="store_true", help="also drop records of one game that differ a little")
    add("--exclude", action="append", metavar="GAMES", help="drop these games and their near-duplicates")
    if counting:
        add = parser.add_argument_group("which moves count").add_argument
        add("--by-player", type=player_name, action="append", metavar="NAME", help="only this player's moves")
        add("--by-rank", type=ranks, metavar="RANGE", help="only moves by players of these ranks")
        add("--by-colour", "--by-color", type=_colour, metavar="COLOUR", help="only black's, or only white's")


def selection_from(arguments: argparse.Namespace, sources: Sequence[str] = ()) -> "Selection":
    """Without `--game`, the game is the one that the `sources` begin with."""
    from iku.records.collection import usual_kind
    from iku.records.selection import Selection

    given = vars(arguments)
    return Selection(
        kind=given.get("game") or usual_kind(sources),
        size=arguments.size,
        limit=arguments.games,
        lengths=arguments.lengths,
        names=tuple(arguments.name or ()),
        ranks=arguments.ranks,
        handicap=arguments.handicap,
        dates=arguments.dates,
        results=tuple(arguments.result or ()),
        unique=arguments.unique,
        near_unique=arguments.near_unique,
        exclude=tuple(arguments.exclude or ()),
        by_player=tuple(given.get("by_player") or ()),
        by_rank=given.get("by_rank"),
        by_colour=given.get("by_colour"),
    )


def _range_of(read: Callable[[str], T | None], examples: str) -> Callable[[str], tuple[T | None, T | None]]:
    def parse(text: str) -> tuple[T | None, T | None]:
        # People also write 5k-2d and 1980-1989, but the dashes of 1980-06 belong to the date.
        dash = r"-(?=[0-9]{4}|$)" if read is _read_whole_date else "-"
        ends = [end.strip() for end in re.split(r"\.\." if ".." in text else dash, text)]
        values = [read(end) if end else None for end in ends]
        if len(ends) > 2 or not any(ends) or values.count(None) > ends.count(""):
            raise argparse.ArgumentTypeError(f"{text!r} is no range: write it like {examples}")
        least, greatest = values[0], values[-1]
        if least is not None and greatest is not None and _is_after(least, greatest):
            raise argparse.ArgumentTypeError(f"{text!r} runs backwards: write {ends[1]}..{ends[0]}")
        return least, greatest

    return parse


def _is_after(first: T, second: T) -> bool:
    return first[: len(second)] > second if isinstance(first, tuple) else first > second


def _read_number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None


def _read_whole_date(text: str) -> Date | None:
    date = read_date(text)
    return date if date == tuple(map(int, re.findall("[0-9]+", text))) and text[0].isdigit() else None


def date_range(text: str) -> tuple[Date | None, Date | None]:
    """An argument type."""
    return _range_of(_read_whole_date, "1980..1989, 2016-03-09.. or 1975")(text)


def player_name(text: str) -> str:
    if not name_words(text):
        raise argparse.ArgumentTypeError(f"{text!r} is no name: it has no letter or digit")
    return text


def _colour(text: str) -> Colour:
    try:
        return parse_colour(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
