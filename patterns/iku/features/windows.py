"""Pattern keys, kept up to date as a game is replayed.

A window's hash is a sum of one random number for each stone or off-board point in it, so that a stone costs one
addition for each point in range. Black's stones add and White's subtract: the other colour's view is a change of sign.
The sum is kept under all 8 symmetries as one vector, and the key does not depend on the order of its lanes. Windows
that grow keep a sum for each *ring*; ring 0 is the whole of the least window.
"""

import functools
from typing import NamedTuple

import numpy as np

from iku.compiled.kernels import Record, inline, inner, kernel, new_record
from iku.compiled.machine import trailing_zeros
from iku.compiled.random import hash_keys, mix
from iku.compiled.vectors import Vector, convert, lanes_equal, lanes_unequal, load, splat, store, total
from iku.features.pattern import MAX_RADIUS, Pattern
from iku.rules import go
from iku.rules.go import CELLS, EDGE, EMPTY, MARGIN, STRIDE
from iku.rules.moves import MAX_SIZE

ILLEGAL = np.uint64(0)
"""The key of a point where no stone may be played."""
_BLACK = 1
_SYMMETRIES = 8
_RINGS = MAX_RADIUS + 1
_ROWS = CELLS // STRIDE
_SPAN = 2 * MAX_SIZE - 1
_MOST_OFFSETS = (2 * MAX_RADIUS + 1) ** 2
_FIRST_FACTOR, _SECOND_FACTOR = np.uint64(0xD6E8FEB86659FD93), np.uint64(0xA0761D6478BD642F)

_WINDOW = np.dtype(
    [
        ("edges", "u4", CELLS * _RINGS * _SYMMETRIES),  # by cell and ring: the hash of the empty board's whole window
        ("step", "i8", _MOST_OFFSETS),  # by offset: from the move's cell to a stone's
        ("ring", "i8", _MOST_OFFSETS),
        ("place", "i8", _MOST_OFFSETS),  # by offset: where its numbers stand in a plane of `numbers`
        ("offsets", "i8"),
        ("rings", "i8"),
        ("radius", "i8"),
        ("must_see", "i8"),
        ("liberty_cutoff", "i8"),
        ("whole_chains", "i8"),
    ],
    align=True,
)
_TRACKER = np.dtype(
    [
        ("stones", "i2", CELLS * _RINGS),  # by cell and ring
        ("used", "i1", CELLS),  # the outermost ring that a cell's key was last made from
        ("symbol", "i1", CELLS),  # the stone that is in the sums: 0, or its class, negative for White
        ("colour", "i1", CELLS),
        ("stale", "i8", 3 * _ROWS),  # by colour and row, a bit a cell: the key may have changed
        ("legal", "i8", 3 * _ROWS),  # by colour and row, a bit a cell, when that colour last moved
        ("visit", "i8", CELLS),  # by head: the last key that took in this chain
        ("visits", "i8"),
    ],
    align=True,
)


class Trace(NamedTuple):
    """The keys of successive positions. Each lists only what changed since the same colour's previous one.

    Position i owns `points[starts[i]:starts[i + 1]]` and their `keys`. At first every point is ILLEGAL.
    """

    colours: np.ndarray
    starts: np.ndarray
    points: np.ndarray
    keys: np.ndarray


class Windows:
    """A pattern's 64-bit keys. They depend on the pattern, the seed and the position alone."""

    def __init__(self, pattern: Pattern, seed: int) -> None:
        self.pattern, self.seed = pattern, seed
        # Plane 0 is for off-board points, and plane n for stones of class n.
        planes = (hash_keys(seed, 1 + max(pattern.liberty_cutoff, 1), _SPAN, _SPAN) >> np.uint64(32)).astype(np.uint32)
        sides = (planes, planes.transpose(0, 2, 1))
        turned = [np.rot90(side, turns, axes=(1, 2)) for side in sides for turns in range(4)]
        self._numbers = np.ascontiguousarray(np.stack(turned, axis=-1))
        self._window = functools.cache(self._lay_out)

    def trace(self, state: Record, moves: np.ndarray) -> Trace:
        """The keys before each of some legal (colour, point) rows, which are played on `state`."""
        most = len(moves) * int(state["points"])
        starts, points, keys = np.zeros(len(moves) + 1, np.int64), np.empty(most, np.int16), np.empty(most, np.uint64)
        sums = np.zeros(CELLS * len(self.pattern.radii) * _SYMMETRIES, np.uint32)
        window = self._window(int(state["side"]))
        _trace(window, self._numbers, new_record(_TRACKER), sums, state, moves, starts, points, keys)
        return Trace(moves[:, 0].astype(np.int64), starts, points[: starts[-1]], keys[: starts[-1]])

    def _lay_out(self, size: int) -> Record:
        pattern, window = self.pattern, new_record(_WINDOW)
        radii, cells = pattern.radii, go.board_cells(size)
        reach = range(-radii[-1], radii[-1] + 1)
        offsets = [(down, across) for down in reach for across in reach]
        offsets = [offset for offset in offsets if 0 < pattern.distance(*offset) <= radii[-1]]
        rings = [max(pattern.distance(*offset) - radii[0], 0) for offset in offsets]
        window["step"][: len(offsets)] = [down * STRIDE + across for down, across in offsets]
        window["place"][: len(offsets)] = [
            (down + _SPAN // 2) * _SPAN + across + _SPAN // 2 for down, across in offsets
        ]
        window["ring"][: len(offsets)] = rings
        window["offsets"], window["rings"], window["radius"] = len(offsets), len(radii), radii[-1]
        window["must_see"], window["liberty_cutoff"] = pattern.must_see, pattern.liberty_cutoff
        window["whole_chains"] = pattern.kind == "group"

        # The 3x3 pattern tells the second line from the inside, by the off-board points two steps away.
        beyond = [((-2, 0), 0), ((2, 0), 0), ((0, -2), 0), ((0, 2), 0)] if pattern.kind == "3x3" else []
        edges = window["edges"][: CELLS * len(radii) * _SYMMETRIES].reshape(CELLS, len(radii), _SYMMETRIES)
        edges[:] = hash_keys(self.seed + 1, _RINGS).astype(np.uint32)[list(radii), None]
        rows, columns = np.divmod(np.arange(size * size), size)
        for (down, across), ring in [*zip(offsets, rings, strict=True), *beyond]:
            inside = (rows + down >= 0) & (rows + down < size) & (columns + across >= 0) & (columns + across < size)
            edges[cells[~inside], ring:] += self._numbers[0, down + _SPAN // 2, across + _SPAN // 2]
        return window


@inline
def _stone_numbers(numbers: np.ndarray, symbol: int, place: int) -> Vector:
    """What a stone adds to a sum; nothing for symbol 0."""
    return load(numbers, (abs(symbol) * _SPAN * _SPAN + place) * _SYMMETRIES, _SYMMETRIES) * np.sign(symbol)


@inline
def _mark_stale(tracker: Record, cell: int, stale: bool) -> None:
    tracker.stale[cell >> 5] |= np.int64(stale) << (cell & 31)


@inner
def _change_stone(
    window: Record, numbers: np.ndarray, tracker: Record, sums: np.ndarray, state: Record, cell: int, symbol: int
) -> None:
    before = np.int64(tracker.symbol[cell])
    tracker.symbol[cell] = symbol
    more = np.int64(symbol != 0) - np.int64(before != 0)
    for offset in range(window.offsets):
        centre, ring, place = cell - window.step[offset], window.ring[offset], window.place[offset]
        if state.colour[centre] != EDGE:
            start = (centre * window.rings + ring) * _SYMMETRIES
            change = _stone_numbers(numbers, symbol, place) - _stone_numbers(numbers, before, place)
            store(sums, start, load(sums, start, _SYMMETRIES) + change)
            tracker.stones[centre * _RINGS + ring] += more
            _mark_stale(tracker, centre, ring <= tracker.used[centre])
    if window.whole_chains and symbol:
        stone = cell
        for _ in range(state.stone_count[state.head[cell]]):
            for offset in range(window.offsets):
                _mark_stale(tracker, stone - window.step[offset], np.bool_(True))
            stone = np.int64(state.next_stone[stone])


@inner
def _catch_up(window: Record, numbers: np.ndarray, tracker: Record, sums: np.ndarray, state: Record) -> None:
    """Bring the sums from whatever position they held to this one."""
    for row in range(MARGIN, MARGIN + state.side):
        colours = load(state.colour, row * STRIDE, STRIDE)
        suspects = lanes_unequal(colours, load(tracker.colour, row * STRIDE, STRIDE))
        if window.liberty_cutoff:
            suspects |= lanes_unequal(colours, EMPTY)
        suspects &= lanes_unequal(colours, EDGE)
        store(tracker.colour, row * STRIDE, colours)
        while suspects:
            cell = row * STRIDE + trailing_zeros(suspects)
            suspects &= suspects - 1
            symbol = max(min(np.int64(go.liberties_at(state, cell)), window.liberty_cutoff), 1)
            symbol *= 0 if state.colour[cell] == EMPTY else 1 if state.colour[cell] == _BLACK else -1
            if symbol != tracker.symbol[cell]:
                _change_stone(window, numbers, tracker, sums, state, cell, symbol)
    # Marks gather under the unused colour 0.
    for row in range(MARGIN, MARGIN + state.side):
        tracker.stale[_ROWS + row] |= tracker.stale[row]
        tracker.stale[2 * _ROWS + row] |= tracker.stale[row]
        tracker.stale[row] = 0


@inline
def _chain_tails(window: Record, numbers: np.ndarray, tracker: Record, state: Record, cell: int) -> Vector:
    """The sum over the stones outside a cell's window whose chains reach into it."""
    tails = splat(np.uint32(0), _SYMMETRIES)
    tracker.visits += 1
    for offset in range(window.offsets):
        head = np.int64(state.head[cell + window.step[offset]])
        if head == 0 or tracker.visit[head] == tracker.visits:
            continue
        tracker.visit[head] = tracker.visits
        stone = head
        for _ in range(state.stone_count[head]):
            down, across = (stone >> 5) - (cell >> 5), (stone & 31) - (cell & 31)
            if abs(down) + abs(across) > window.radius:
                place = (down + _SPAN // 2) * _SPAN + across + _SPAN // 2
                tails += _stone_numbers(numbers, np.int64(tracker.symbol[stone]), place)
            stone = np.int64(state.next_stone[stone])
    return tails


@inline
def _key(
    window: Record, numbers: np.ndarray, tracker: Record, sums: np.ndarray, state: Record, cell: int, colour: int
) -> np.uint64:
    first, ring = cell * window.rings, 0
    stones, seen = load(sums, first * _SYMMETRIES, _SYMMETRIES), np.int64(tracker.stones[cell * _RINGS])
    while seen < window.must_see and ring + 1 < window.rings:
        ring += 1
        stones += load(sums, (first + ring) * _SYMMETRIES, _SYMMETRIES)
        seen += tracker.stones[cell * _RINGS + ring]
    tracker.used[cell] = ring
    if window.whole_chains:
        stones += _chain_tails(window, numbers, tracker, state, cell)
    hashes = load(window.edges, (first + ring) * _SYMMETRIES, _SYMMETRIES) + stones * (1 if colour == _BLACK else -1)
    lanes = convert(hashes, np.uint64) * _FIRST_FACTOR
    lanes = (lanes ^ lanes >> 32) * _SECOND_FACTOR
    return mix(total(lanes ^ lanes >> 32)) | np.uint64(1)


@inline
def _empty_cells(state: Record, row: int) -> int:
    return lanes_equal(load(state.colour, row * STRIDE, STRIDE), EMPTY)


@inline
def _legal_cells(state: Record, row: int, colour: int) -> int:
    legal = _empty_cells(state, row)
    # Only a point without an empty neighbour can be suicide or a ko.
    enclosed = legal & ~(legal << 1 | legal >> 1 | _empty_cells(state, row - 1) | _empty_cells(state, row + 1))
    while enclosed:
        column = trailing_zeros(enclosed)
        enclosed &= enclosed - 1
        if go.fault(state, row * STRIDE + column, colour) != go.LEGAL:
            legal ^= 1 << column
    return legal


@kernel
def _trace(
    window: Record,
    numbers: np.ndarray,
    tracker: Record,
    sums: np.ndarray,
    state: Record,
    moves: np.ndarray,
    starts: np.ndarray,
    points: np.ndarray,
    keys: np.ndarray,
) -> None:
    count = 0
    for move in range(len(moves)):
        colour = np.int64(moves[move, 0])
        _catch_up(window, numbers, tracker, sums, state)
        for row in range(MARGIN, MARGIN + state.side):
            legal, index = _legal_cells(state, row, colour), colour * _ROWS + row
            changed = (legal & tracker.stale[index]) | (legal ^ tracker.legal[index])
            tracker.legal[index], tracker.stale[index] = legal, 0
            while changed:
                column = trailing_zeros(changed)
                changed &= changed - 1
                cell = row * STRIDE + column
                points[count] = go.point_of(state, cell)
                is_legal = legal >> column & 1
                keys[count] = _key(window, numbers, tracker, sums, state, cell, colour) if is_legal else ILLEGAL
                count += 1
        starts[move + 1] = count
        go.play_assuming_legal(state, go.cell_of(state, moves[move, 1]), colour)
