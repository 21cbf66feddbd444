"""Ranks, dates, results and names, read from the free text that records give them in. Imports nothing heavy."""

import functools
import re
import unicodedata
from typing import NamedTuple

Date = tuple[int, ...]
"""A year, then the month and the day as far as they are known."""

WINNERS = ("black", "white", "draw", "unknown")
ENDINGS = ("resignation", "points", "time", "forfeit")

_TOP_DAN = 10
_NUMERALS = {numeral: value for value, numeral in enumerate("一二三四五六七八九十", 1)} | {"初": 1, "초": 1}
_RANK = re.compile(
    r"(?<![0-9.])(?P<number>[0-9]{1,2}|[一二三四五六七八九十初초]{1,3})(?:\.[0-9]+|st|nd|rd|th)?[ -]?"
    r"(?:(?P<kyu>(?:kyu|k|gup)(?![a-z])|[级級급])|(?P<pro>(?:pro|p)(?![a-z]))|(?:dan|d)(?![a-z])|[段단])"
)
_PROFESSIONAL = re.compile(r"^p[0-9]|\bpro|职业|職業|プロ|프로")
_AMATEUR = re.compile(r"ama|业余|業餘|アマ|아마")
_DATE = re.compile(r"(?<![0-9])([12][0-9]{3})(?:[-/.年년] ?([0-9]{1,2})(?:[-/.月월] ?([0-9]{1,2}))?)?(?![0-9])")
_COMPACT_DATE = re.compile(r"([12][0-9]{3})([01][0-9])([0-3][0-9])")
_WINNER = re.compile(r"(?:(b|black|[黑黒흑])|w|white|[白백])(?:$| ?\+|\b.*?\b(?:wins?|won)\b|.*?(?=[胜勝승]))")
_DRAW = re.compile(r"0$|d\+|draw|jigo|和|持碁|ジゴ|무승부")
_ENDING_WORDS = {
    "resignation": re.compile(r"\+ ?r|resign|中[盘盤押]|불계"),
    "time": re.compile(r"\+ ?t|time|超[时時]|時間|时间|시간"),
    "forfeit": re.compile(r"\+ ?f|forfeit|default|不[战戰戦]|反則|기권"),
    "points": re.compile(r"\+ ?[0-9j]|by [0-9]|[目子집]"),
}


class Result(NamedTuple):
    winner: str
    """One of WINNERS."""
    ending: str | None
    """One of ENDINGS, where the record says."""


@functools.lru_cache(4096)
def read_rank(text: str) -> int | None:
    """A rank on one ordered scale: 30k is -29, 1k 0, 1d 1, 10d 10, 1p 11. None if unreadable.

    By custom, a dan in Chinese numerals is a professional's and one in digits an amateur's.
    """
    text = _plain(text)
    match = _RANK.search(text)
    if not match:
        return None
    number = int(match["number"]) if match["number"].isdigit() else _numeral(match["number"])
    if not 1 <= number <= (50 if match["kyu"] else _TOP_DAN):
        return None
    if match["kyu"]:
        return 1 - number
    professional = match["pro"] or _PROFESSIONAL.search(text) or not match["number"].isdigit()
    return number + _TOP_DAN if professional and not _AMATEUR.search(text) else number


def rank_name(rank: int) -> str:
    return f"{1 - rank}k" if rank < 1 else f"{rank}d" if rank <= _TOP_DAN else f"{rank - _TOP_DAN}p"


def read_date(text: str) -> Date | None:
    """The first date of a text. Unless the year comes first, only the year is taken: 01/02/2024 is ambiguous."""
    text = _plain(text)
    match = _COMPACT_DATE.match(text) or _DATE.search(text)
    if not match:
        return None
    year, month, day = (int(part or 0) for part in match.groups())
    return (year,) if not 1 <= month <= 12 else (year, month, day) if 1 <= day <= 31 else (year, month)


@functools.lru_cache(4096)
def read_result(text: str) -> Result:
    text = _plain(text)
    if winner := _WINNER.match(text):
        ending = next((name for name, words in _ENDING_WORDS.items() if words.search(text)), None)
        return Result("black" if winner[1] else "white", ending)
    return Result("draw" if _DRAW.match(text) else "unknown", None)


@functools.lru_cache(4096)
def name_words(name: str) -> frozenset[str]:
    """A player's name without its case, punctuation and order, so that `Cho, Chikun` equals `chikun cho`."""
    return frozenset(re.findall(r"\w+", _plain(name)))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:200]).casefold().strip()


def _numeral(text: str) -> int:
    tens, ten, units = text.rpartition("十")
    return 10 * _NUMERALS.get(tens, 1) * bool(ten) + _NUMERALS.get(units, 0)
