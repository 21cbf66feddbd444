"""What a stone would do at once, found without playing it."""

import numpy as np

from iku.compiled.kernels import Record, inline, inner, kernel
from iku.rules.go import CELLS, EMPTY, LEGAL, MAX_POINTS, SIDES, cell_of, fault, liberties_at, touches

EFFECTS = np.dtype(
    [
        ("captured", "i2", MAX_POINTS),
        ("saved", "i2", MAX_POINTS),  # own stones that leave atari
        ("liberties", "i2", MAX_POINTS),  # of the chain that the stone joins; 0 where it is illegal
        ("stones", "i2", MAX_POINTS),  # of that chain
        ("counted_for", "i2", CELLS),  # scratch: the move for which a cell last counted as a liberty
    ]
)


@kernel
def measure_effects(state: Record, colour: int, effects: Record) -> None:
    """Fill an EFFECTS record, by point."""
    for cell in range(CELLS):
        effects.counted_for[cell] = 0
    for point in range(state.points):
        cell = cell_of(state, point)
        effects.captured[point] = effects.saved[point] = effects.liberties[point] = effects.stones[point] = 0
        if fault(state, cell, colour) == LEGAL:
            _measure(state, point, colour, effects)


@inner
def _measure(state: Record, point: int, colour: int, effects: Record) -> None:
    cell = cell_of(state, point)
    effects.counted_for[cell] = cell
    liberties, stones, in_atari = _new_liberties(state, cell, cell, colour, effects), 1, 0
    for side in range(4):
        stone = cell + SIDES[side]
        if state.head[stone] == 0 or not _first_side_of_chain(state, cell, side):
            continue
        count = state.stone_count[state.head[stone]]
        if state.colour[stone] != colour:
            effects.captured[point] += count * (liberties_at(state, stone) == 1)
            continue
        stones += count
        in_atari += count * (liberties_at(state, stone) == 1)
        for _ in range(count):
            liberties += _new_liberties(state, stone, cell, colour, effects)
            stone = state.next_stone[stone]
    effects.liberties[point], effects.stones[point] = liberties, stones
    effects.saved[point] = in_atari * (liberties > 1)


@inline
def _first_side_of_chain(state: Record, cell: int, side: int) -> bool:
    first = True
    for earlier in range(side):
        first &= state.head[cell + SIDES[earlier]] != state.head[cell + SIDES[side]]
    return first


@inner
def _new_liberties(state: Record, stone: int, cell: int, colour: int, effects: Record) -> int:
    """The liberties that a stone would have after a move on `cell`, less those already counted for that move."""
    count = 0
    for step in SIDES:
        beside = stone + step
        free = state.colour[beside] == EMPTY
        if state.colour[beside] == 3 - colour and liberties_at(state, beside) == 1:
            free = touches(state, cell, state.head[beside])
        if free and effects.counted_for[beside] != cell:
            effects.counted_for[beside] = cell
            count += 1
    return count
