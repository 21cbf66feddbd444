"""Leela Zero's analysis commands, which Sabaki and Lizzie draw."""

import logging
import threading
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from iku.gtp.game_commands import genmove
from iku.gtp.protocol import SYNTAX_ERROR, Refusal, Stream, read_colour, read_integer, read_vertex
from iku.gtp.session import Session
from iku.rules.grids import Grid
from iku.rules.moves import Colour

SCALE = 10_000
PLACEHOLDER_WIN_RATE = 0.5
VISITS = 1000
"""A predictor shares so many among its moves, since boards shade a move by its visits."""
FEWEST_MOVES, MOST_MOVES = 10, 50
LONGEST_INTERVAL_SECONDS = 3600
log = logging.getLogger(__name__)


@dataclass
class Query:
    colour: Colour
    interval_seconds: float = 0
    fewest: int = FEWEST_MOVES
    avoided: dict[Colour, set[int]] = field(default_factory=lambda: {colour: set() for colour in Colour})
    allowed: dict[Colour, set[int]] = field(default_factory=lambda: {colour: set() for colour in Colour})

    def admits(self, point: int) -> bool:
        allowed = self.allowed[self.colour]
        return point not in self.avoided[self.colour] and (point in allowed or not allowed)


def lz_analyze(session: Session, *words: str) -> Stream:
    query = _read_query(session, words)
    line = _candidates(session, query)

    def lines(stop: threading.Event) -> Iterator[str]:
        yield line
        while not stop.wait(query.interval_seconds or None):
            yield line

    return Stream(lines)


def lz_genmove_analyze(session: Session, *words: str) -> str:
    query = _read_query(session, words)
    return f"\n{_candidates(session, query)}\nplay {genmove(session, query.colour.letter)}"


def _read_query(session: Session, words: tuple[str, ...]) -> Query:
    query, rest = Query(session.board.to_move), deque(word.lower() for word in words)
    try:
        while rest:
            word = rest.popleft()
            if word in ("avoid", "allow"):
                colour, points, moves = read_colour(rest.popleft()), rest.popleft(), read_integer(rest.popleft())
                listed = query.avoided if word == "avoid" else query.allowed
                listed[colour] |= _read_points(points, session.grid) if moves > 0 else set()
            elif word == "minmoves":
                query.fewest = read_integer(rest.popleft())
            elif word == "interval" or word[0].isdigit():
                centiseconds = read_integer(rest.popleft() if word == "interval" else word)
                query.interval_seconds = min(max(centiseconds, 0) / 100, LONGEST_INTERVAL_SECONDS)
            else:
                query.colour = read_colour(word)
    except IndexError:
        raise Refusal(SYNTAX_ERROR, f"{word} lacks a value") from None
    return query


def _read_points(text: str, grid: Grid) -> set[int]:
    """Vertices between commas, where `a1:c3` is a rectangle."""
    points, size = set[int](), grid.width
    for item in filter(None, text.split(",")):
        corners = [read_vertex(corner, grid) for corner in item.split(":")]
        if min(corners) >= 0:
            rows, columns = zip(*(divmod(corner, size) for corner in corners), strict=True)
            across = range(min(columns), max(columns) + 1)
            points |= {row * size + column for row in range(min(rows), max(rows) + 1) for column in across}
    return points


def _candidates(session: Session, query: Query) -> str:
    """One `info` line. A player without probabilities has its moves weighted by rank."""
    analysis = session.analyse(query.colour)
    if analysis.win_rates is None and not session.placeholder_announced:
        session.placeholder_announced = True
        log.warning("this player has no win rate, so the %d%% sent is a placeholder", 100 * PLACEHOLDER_WIN_RATE)
    entries: list[str] = []
    for index, point in enumerate(analysis.points.tolist()):
        share = 0.5 ** (index + 1) if analysis.probabilities is None else analysis.probabilities[index]
        visits = round(share * VISITS) if analysis.visits is None else int(analysis.visits[index])
        if len(entries) >= query.fewest and (share * VISITS < 1 or len(entries) >= MOST_MOVES):
            break
        if query.admits(point):
            win_rate = PLACEHOLDER_WIN_RATE if analysis.win_rates is None else analysis.win_rates[index]
            line = [session.board.name(move) for move in (analysis.lines[index] if analysis.lines else [point])]
            entries.append(_entry(line, max(visits, 1), share, win_rate, order=len(entries)))
    return " ".join(entries) or _entry(["pass"], VISITS, 1, PLACEHOLDER_WIN_RATE, order=0)


def _entry(line: list[str], visits: int, share: float, win_rate: float, *, order: int) -> str:
    rate, prior, moves = round(win_rate * SCALE), round(share * SCALE), " ".join(line)
    return f"info move {line[0]} visits {visits} winrate {rate} prior {prior} lcb {rate} order {order} pv {moves}"


COMMANDS = {"lz-analyze": lz_analyze, "lz-genmove_analyze": lz_genmove_analyze}
