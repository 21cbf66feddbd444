"""What a stone would do at once, found without playing it."""

import numpy as np

from iku.compiled.kernels import Record, inline, inner
from iku.rules.go import EMPTY, SIDES, liberties_at, touches


@inline
def _first_side_of_chain(state: Record, cell: int, side: int) -> bool:
    first = True
    for earlier in range(side):
        first &= state.head[cell + SIDES[earlier]] != state.head[cell + SIDES[side]]
    return first


@inner
def stones_in_atari(state: Record, cell: int, colour: int) -> int:
    """How many stones of a colour have an empty cell as their last liberty."""
    stones = 0
    for side in range(4):
        stone = cell + SIDES[side]
        if state.colour[stone] == colour and liberties_at(state, stone) == 1:
            stones += state.stone_count[state.head[stone]] * _first_side_of_chain(state, cell, side)
    return stones


@inner
def _count_liberties(state: Record, stone: int, cell: int, colour: int, seen: np.ndarray) -> int:
    """The liberties that a stone would have after a move on `cell`, less those already counted for that cell."""
    count = 0
    for step in SIDES:
        beside = stone + step
        free = state.colour[beside] == EMPTY
        if state.colour[beside] == 3 - colour and liberties_at(state, beside) == 1:
            free = touches(state, cell, state.head[beside])
        if free and seen[beside] != cell:
            seen[beside] = cell
            count += 1
    return count


@inner
def liberties_after(state: Record, cell: int, colour: int, seen: np.ndarray) -> int:
    """The liberties of the chain that a legal stone would make. `seen` is scratch that nowhere holds `cell`."""
    seen[cell] = cell
    count = _count_liberties(state, cell, cell, colour, seen)
    for side in range(4):
        stone = cell + SIDES[side]
        if state.colour[stone] == colour and _first_side_of_chain(state, cell, side):
            for _ in range(state.stone_count[state.head[stone]]):
                count += _count_liberties(state, stone, cell, colour, seen)
                stone = np.int64(state.next_stone[stone])
    return count
