"""Playouts that keep what is settled: slower than a policy's own, and a far better judge of life and death.

They add three rules to a policy. The vital point of a small eye is taken at once. Answers to the last move are more
urgent than other moves. No chain is put into atari by its owner, unless it has the shape that kills an eye, so a seki
stands.
"""

import numpy as np

from iku.compiled.integers import int64
from iku.compiled.kernels import Record, inline, inner
from iku.compiled.layout import record_type
from iku.playouts.rollouts import draw_cell, is_over, next_fraction, note_first
from iku.playouts.state import (
    EDGE,
    EMPTY,
    INDEX,
    LIBERTY,
    beside,
    is_short,
    last_liberty,
    play_cell,
    set_weight,
)
from iku.rules.go import MAX_POINTS

ANSWER_FACTOR = 30.0
LARGEST_KILLING_SHAPE = 6
CARE = record_type(("cells", "i8", 16), ("refused", "i8", MAX_POINTS), ("refused_weights", "i8", MAX_POINTS))
"""Scratch space. Each thread needs its own."""


@inline
def _weight(state: Record, cell: int) -> int:
    return state.weights[2 * cell + state.mover - 1 & INDEX]


@inner
def _gather(state: Record, start: int, colour: int, barred: int, cells: np.ndarray) -> int:
    """List a cell and those of a colour joined to it. Returns 0 if they are many, or touch the `barred` colour."""
    cells[0], count, done = start, 1, 0
    while done < count:
        for side in range(4):
            neighbour = beside(state, cells[done], side)
            if state.colour[neighbour] == barred:
                return 0
            is_new = state.colour[neighbour] == colour
            for index in range(count):
                is_new &= cells[index] != neighbour
            cells[count] = neighbour
            count += is_new
        if count > LARGEST_KILLING_SHAPE:
            return 0
        done += 1
    return count


@inner
def _centre(state: Record, cells: np.ndarray, count: int) -> int:
    """The cell from which one stone kills an eye of this shape, or 0 if there is none."""
    centre = most = links = 0
    for index in range(count):
        touching = 0
        for other in range(count):
            distance = abs(cells[index] - cells[other])
            touching += (distance == 1) | (distance == state.stride)
        links += touching
        if touching > most:
            centre, most = cells[index], touching
    has_square = links >= 2 * count
    return centre if 1 + most + has_square >= count else 0


@inline
def _vital_point(state: Record, cells: np.ndarray) -> int:
    for side in range(4):
        start = beside(state, state.last, side)
        if state.colour[start] == EMPTY:
            count = _gather(state, start, EMPTY, state.mover, cells)
            centre = _centre(state, cells, count) if count >= 3 else 0
            if centre and _weight(state, centre):
                return centre
    return 0


@inner
def _liberty_left(state: Record, cell: int) -> int:
    """The only liberty that a legal stone would have, if it captures nothing. Otherwise 0."""
    liberties = state.liberties[cell & INDEX]
    first = second = third = 0
    for side in range(4):
        neighbour = beside(state, cell, side)
        head = int64(state.head[neighbour])
        if state.colour[neighbour] == state.mover:
            liberties += state.liberties[head] * ((head != first) & (head != second) & (head != third)) - LIBERTY[cell]
        elif state.colour[neighbour] == 3 - state.mover and is_short(state.liberties[head]):
            return 0
        first, second, third = head, first, second
    return last_liberty(liberties) if is_short(liberties) else 0


@inline
def _corrected(state: Record, cell: int, cells: np.ndarray) -> int:
    """The move itself; or the chain's other liberty, if that avoids an atari; or 0 if it throws stones away."""
    other = _liberty_left(state, cell)
    if not other:
        return cell
    if _weight(state, other) and not _liberty_left(state, other):
        return other
    is_eye = True
    for side in range(4):
        is_eye &= state.colour[beside(state, other, side)] & (state.mover | EDGE) != 0
    if is_eye:
        return 0
    count = _gather(state, cell, state.mover, -1, cells)
    return cell if count == 1 or (count and _centre(state, cells, count)) else 0


@inline
def is_careful(state: Record, cell: int, care: Record) -> bool:
    """Whether the policy allows a move, and it throws no stones away."""
    return _weight(state, cell) != 0 and _corrected(state, cell, care.cells) == cell


@inline
def _draw_answer(state: Record, random: np.ndarray, cells: np.ndarray) -> int:
    """A cell round the last move, or the liberty of a chain in atari there; or 0 to play elsewhere."""
    count = 0
    for down in range(-1, 2):
        for across in range(-1, 2):
            cell = state.last + down * state.stride + across & INDEX
            liberties = state.liberties[state.head[cell]]
            cells[count] = last_liberty(liberties) if state.colour[cell] & 3 and is_short(liberties) else cell
            count += 1
    near = 0.0
    for index in range(count):
        near += _weight(state, cells[index])
    left = next_fraction(random) * (near + state.total_weights[state.mover - 1] / ANSWER_FACTOR)
    for index in range(count):
        left -= _weight(state, cells[index])
        if left < 0:
            return cells[index]
    return 0


@inner
def draw_carefully(state: Record, policy: Record, random: np.ndarray, care: Record) -> int:
    """The mover's cell, or 0 for a pass."""
    chosen = _vital_point(state, care.cells) if state.last else 0
    refused = 0
    while not chosen and state.total_weights[state.mover - 1]:
        cell = _draw_answer(state, random, care.cells) if state.last else 0
        cell = cell or draw_cell(state, policy, random)
        chosen = _corrected(state, cell, care.cells)
        if not chosen:
            care.refused[refused], care.refused_weights[refused] = cell, _weight(state, cell)
            refused += 1
            set_weight(state, cell, state.mover - 1, 0)
    for index in range(refused):
        set_weight(state, care.refused[index], state.mover - 1, care.refused_weights[index])
    return chosen


@inner
def roll_out_carefully(state: Record, policy: Record, random: np.ndarray, first: np.ndarray, care: Record) -> None:
    """As `rollouts.roll_out`. `care` is a CARE record."""
    while not is_over(state):
        cell = draw_carefully(state, policy, random, care)
        note_first(state, cell, first)
        play_cell(state, policy, cell)
