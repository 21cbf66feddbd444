"""The playout state: a Go position without history, in which every move's weight is always up to date.

Kernels here address the board by *cell*: `(row + 1) * (size + 1) + column + 1`. Cell 0 is a pass. A chain keeps the
count, sum and sum of squares of its liberties, one term for each stone that touches one, packed into one number. That
is enough to tell an atari and find its liberty. A weight is 0 where the move is illegal or fills an own eye.
Indices are masked with `& INDEX` to show the compiler that they are not negative.
"""

import functools

import numpy as np

from iku.compiled.integers import int64
from iku.compiled.kernels import Record, copy_record, inline, inner, kernel, new_record
from iku.compiled.layout import record_type
from iku.compiled.machine import trailing_zeros
from iku.compiled.vectors import Vector, greatest, load, store
from iku.playouts.patterns import CODES, SHAPES, placements
from iku.playouts.policy import LARGEST_WEIGHT
from iku.rules.board import Board
from iku.rules.go import MAX_POINTS
from iku.rules.moves import PASS, Colour

EMPTY, EDGE = 0, 4
CELLS, INDEX = 736, 0xFFFF
TAKEN, URGENT = 1 << 20, 1 << 21
"""Flags above a cell's code: it is not empty; it is the last liberty of a chain."""
LIBERTY = np.array([1 | cell << 11 | cell**2 << 31 for cell in range(CELLS)])

PLAYOUT_STATE = record_type(
    ("side", "i8"),
    ("stride", "i8"),
    ("row_factor", "i8"),  # divides by the stride
    ("steps", "i8", 4),  # to the cells beside one
    ("mover", "i8"),
    ("last", "i8"),  # the cell played last
    ("ko", "i8"),  # the cell that the mover may not play
    ("passes", "i8"),  # in a row
    ("moves", "i8"),  # since the set-up
    ("weights", "i8", 2 * CELLS),  # Black's and White's
    ("row_weights", "i8", 2 * 32),
    ("total_weights", "i8", 2),
    ("liberties", "i8", CELLS),  # by head
    ("code", "u4", CELLS),  # digits are colours
    ("head", "u2", CELLS),  # a cell without a stone is its own head, and has the liberties that a lone stone would
    ("next_stone", "u2", CELLS),
    ("stone_count", "u2", CELLS),  # by head
    ("colour", "i1", CELLS),
    ("pending", "u2", 12 * MAX_POINTS + 32),  # scratch: the cells to weigh again when the move is complete
)


def new_state(board: Board, policy: Record, colour: Colour | None = None) -> Record:
    """A board's position, with a colour to move. The state is only good for the policy record given here."""
    state, mover = copy_record(_empty_state(board.size)), int(board.mover(colour))
    is_barred = board.state["ko"] and board.state["ko_colour"] == mover
    ko = int(np.flatnonzero(board.state["cell"] == board.state["ko"])[0]) if is_barred else PASS
    last = int(board.move_rows[-1, 1]) if len(board.move_rows) else PASS
    _set_up(state, policy, board.stones.ravel(), mover, ko, last)
    return state


def state_cells(size: int) -> np.ndarray:
    """The cell of each point."""
    points = np.arange(size * size)
    return points + points // size + size + 2


def move_weights(state: Record) -> np.ndarray:
    """The mover's weight at each point."""
    return state["weights"][2 * state_cells(int(state["side"])) + state["mover"] - 1]


@functools.cache
def _empty_state(size: int) -> Record:
    state, cells, stride = new_record(PLAYOUT_STATE), state_cells(size), size + 1
    state["side"], state["stride"], state["row_factor"] = size, stride, 2**16 // stride + 1
    state["colour"][:], state["code"][:], state["head"][:] = EDGE, TAKEN, np.arange(CELLS)
    state["colour"][cells], state["code"][cells] = EMPTY, placements(size) * SHAPES
    state["steps"] = -stride, -1, 1, stride
    for step in state["steps"]:
        state["liberties"][cells + step] += LIBERTY[cells]
    return state


@inline
def row_of(state: Record, cell: int) -> int:
    """From 1."""
    return cell * state.row_factor >> 16 & 31


@inline
def cell_of(state: Record, point: int) -> int:
    return point + point // state.side + state.stride + 1 if point >= 0 else 0


@inline
def point_of(state: Record, cell: int) -> int:
    return cell - state.stride - row_of(state, cell) if cell else PASS


@inline
def beside(state: Record, cell: int, side: int) -> int:
    """The neighbour to the north, west, east or south, for a side from 0 to 3."""
    return cell + state.steps[side & 3] & INDEX


@inline
def pattern_class(state: Record, classes: np.ndarray, cell: int) -> int:
    """The mover's, on an empty cell. `classes` is `classes_by_code()`."""
    return classes[state.mover - 1, state.code[cell] & TAKEN - 1]


@inline
def is_short(liberties: int) -> bool:
    """Whether a chain has at most one liberty."""
    return (liberties & 0x7FF) * (liberties >> 31) == (liberties >> 11 & 0xFFFFF) ** 2


@inline
def last_liberty(liberties: int) -> int:
    return int64(np.uint32(liberties >> 11 & 0xFFFFF) // np.uint32(liberties & 0x7FF))


@inline
def survey(state: Record, cell: int) -> tuple[int, int]:
    """What lies beside an empty cell. The first number holds the stones in atari: take them out with `endangered`.

    The second has bit 0 for an empty neighbour, and bit 1 or 2 for a chain of that colour with another liberty.
    """
    stones = safe = 0
    first = second = third = 0
    for side in range(4):
        neighbour = beside(state, cell, side)
        colour, head = int64(state.colour[neighbour]), int64(state.head[neighbour])
        short = int64(is_short(state.liberties[head]) & (colour & 3 != 0))
        is_new = (head != first) & (head != second) & (head != third)
        stones += short * is_new * int64(state.stone_count[head]) << 12 * colour
        safe |= (1 - short) << colour
        first, second, third = head, first, second
    return stones, safe


@inline
def endangered(stones: int, colour: int) -> int:
    return stones >> 12 * colour & 0xFFF


@inline
def may_play(state: Record, cell: int, colour: int, stones: int, safe: int) -> bool:
    """Whether a stone on an empty cell is legal, given its `survey`."""
    breathes = (safe & (1 | 1 << colour) != 0) | (endangered(stones, 3 - colour) != 0)
    return breathes & ((cell != state.ko) | (colour != state.mover))


@inline
def set_weight(state: Record, cell: int, side: int, weight: int) -> None:
    place = 2 * cell + side & INDEX
    change = weight - state.weights[place]
    state.weights[place] = weight
    state.row_weights[2 * row_of(state, cell) + side & INDEX] += change
    state.total_weights[side & 1] += change


@inner
def weigh(state: Record, policy: Record, cell: int) -> None:
    """Work out an empty cell's weights from its code and the chains beside it."""
    stones, safe = survey(state, cell)
    code = int64(state.code[cell & INDEX]) & TAKEN - 1
    state.code[cell & INDEX] = code | URGENT * (stones != 0)
    for side in range(2):
        weight = abs(policy.weights[2 * code + side])
        allowed = may_play(state, cell, side + 1, stones, safe) & (weight != 0)
        term = policy.capture[side] * endangered(stones, 2 - side) + policy.escape[side] * endangered(stones, side + 1)
        if policy.power[side] == 1:
            weight += int64(term * LARGEST_WEIGHT)
        elif term > 0:
            urgency = (weight / LARGEST_WEIGHT) ** (1 / policy.power[side]) + term
            weight = int64(urgency ** policy.power[side] * LARGEST_WEIGHT)
        set_weight(state, cell, side, weight * allowed)


@inline
def _recode(state: Record, policy: Record, cell: int, change: int, pending: int) -> tuple[Vector, int]:
    """Change a cell's code and weights. Returns how the weights changed, and the new length of `pending`."""
    code = int64(state.code[cell]) + change & 0xFFFFFFFF
    state.code[cell] = code
    weights = greatest(load(policy.weights, 2 * min(code, CODES), 2), 0)
    before = load(state.weights, 2 * cell, 2)
    store(state.weights, 2 * cell, weights)
    state.pending[pending & INDEX] = cell
    return weights - before, pending + (code >> 21)


@inline
def _recode_row(
    state: Record, policy: Record, row: int, west: int, changes: tuple[int, int, int], pending: int
) -> tuple[Vector, int]:
    first, pending = _recode(state, policy, west, changes[0], pending)
    second, pending = _recode(state, policy, west + 1, changes[1], pending)
    third, pending = _recode(state, policy, west + 2, changes[2], pending)
    change = first + second + third
    store(state.row_weights, 2 * row, load(state.row_weights, 2 * row, 2) + change)
    return change, pending


@inline
def _recode_window(state: Record, policy: Record, cell: int, digit: int, flags: int, pending: int) -> int:
    """Add a digit to the codes of the eight cells that see this one, and `flags` to its own."""
    row, west, stride = row_of(state, cell), cell - 1 & INDEX, state.stride
    north, south = west - stride & INDEX, west + stride & INDEX
    above, pending = _recode_row(state, policy, row - 1, north, (2187 * digit, 729 * digit, 243 * digit), pending)
    level, pending = _recode_row(state, policy, row, west, (81 * digit, flags, 27 * digit), pending)
    below, pending = _recode_row(state, policy, row + 1, south, (9 * digit, 3 * digit, digit), pending)
    store(state.total_weights, 0, load(state.total_weights, 0, 2) + (above + level + below))
    return pending


@inline
def merge_chains(state: Record, kept: int, absorbed: int) -> int:
    """Join two distinct chains, given by their heads, and return the new head."""
    if state.stone_count[kept] < state.stone_count[absorbed]:
        kept, absorbed = absorbed, kept
    state.liberties[kept] += state.liberties[absorbed]
    state.stone_count[kept] += state.stone_count[absorbed]
    stone = absorbed
    while state.head[stone] != kept:
        state.head[stone] = kept
        stone = int64(state.next_stone[stone])
    link = state.next_stone
    link[kept], link[absorbed] = link[absorbed], link[kept]
    return kept


@inner
def _capture(state: Record, policy: Record, head: int, pending: int) -> int:
    stone, colour = head & INDEX, int64(state.colour[head & INDEX])
    # The head goes last, since until then the chain's other stones add to its liberties.
    for _ in range(state.stone_count[stone]):
        stone = int64(state.next_stone[stone])
        own = 0
        for side in range(4):
            neighbour = beside(state, stone, side)
            liberties = state.liberties[state.head[neighbour]]
            state.liberties[state.head[neighbour]] = liberties + LIBERTY[stone]
            own += LIBERTY[neighbour] & state.colour[neighbour] - 1 >> 63
            if is_short(liberties) & (liberties != 0) & (state.colour[neighbour] == 3 - colour):
                state.pending[pending & INDEX] = last_liberty(liberties)
                pending += 1
        state.colour[stone], state.head[stone], state.liberties[stone] = EMPTY, stone, own
        pending = _recode_window(state, policy, stone, -colour, -TAKEN, pending)
    return pending


@inline
def _place(state: Record, policy: Record, cell: int, colour: int, pending: int) -> int:
    flags = TAKEN - (int64(state.code[cell]) & URGENT)
    pending = _recode_window(state, policy, cell, colour, flags, pending)
    state.colour[cell], state.next_stone[cell], state.stone_count[cell] = colour, cell, 1
    friends = pressed = 0
    for side in range(4):
        neighbour = beside(state, cell, side)
        liberties = state.liberties[state.head[neighbour]] - LIBERTY[cell]
        state.liberties[state.head[neighbour]] = liberties
        friends |= int64(state.colour[neighbour] == colour) << side
        pressed |= int64((state.colour[neighbour] == 3 - colour) & is_short(liberties)) << side
    head, captured, emptied = cell, 0, 0
    while friends:
        other = int64(state.head[beside(state, cell, trailing_zeros(friends))])
        friends &= friends - 1
        if other != head:
            head = merge_chains(state, other, head)
    while pressed:
        neighbour = beside(state, cell, trailing_zeros(pressed))
        pressed &= pressed - 1
        other = int64(state.head[neighbour])
        if state.colour[neighbour] == EMPTY:
            continue
        if state.liberties[other]:
            state.pending[pending & INDEX] = last_liberty(state.liberties[other])
            pending += 1
        else:
            captured, emptied = captured + int64(state.stone_count[other]), neighbour
            pending = _capture(state, policy, other, pending)
    if is_short(state.liberties[head]):
        state.pending[pending & INDEX] = last_liberty(state.liberties[head])
        pending += 1
        state.ko = emptied * ((captured == 1) & (state.stone_count[head] == 1))
    return pending


@inner
def play_cell(state: Record, policy: Record, cell: int) -> None:
    """Play a legal move for the mover."""
    colour, pending = state.mover, int64(state.ko != 0)
    state.pending[0] = state.ko
    state.mover, state.last, state.ko = 3 - colour, cell, 0
    state.passes = 0 if cell else state.passes + 1
    state.moves += 1
    if cell:
        pending = _place(state, policy, cell & INDEX, colour, pending)
    for index in range(pending):
        weigh(state, policy, state.pending[index])


@inline
def _copy_array(target: np.ndarray, source: np.ndarray, count: int) -> None:
    for start in range(0, count, 16):
        store(target, start, load(source, start, 16))


@inner
def copy_state(target: Record, source: Record) -> None:
    """The target must have begun as a copy of some state of this size: `copy_record` makes one."""
    target.mover, target.last, target.ko = source.mover, source.last, source.ko
    target.passes, target.moves = source.passes, source.moves
    cells = (source.side + 2) * source.stride + 1
    _copy_array(target.weights, source.weights, 2 * cells)
    _copy_array(target.liberties, source.liberties, cells)
    _copy_array(target.code, source.code, cells)
    _copy_array(target.head, source.head, cells)
    _copy_array(target.next_stone, source.next_stone, cells)
    _copy_array(target.stone_count, source.stone_count, cells)
    _copy_array(target.colour, source.colour, cells)
    _copy_array(target.row_weights, source.row_weights, 2 * source.stride)
    store(target.total_weights, 0, load(source.total_weights, 0, 2))


@kernel
def _set_up(state: Record, policy: Record, stones: np.ndarray, mover: int, ko: int, last: int) -> None:
    # No part of a legal position captures another.
    for point in range(len(stones)):
        if stones[point]:
            state.mover = stones[point]
            play_cell(state, policy, cell_of(state, point))
    state.mover, state.ko, state.last, state.moves = mover, cell_of(state, ko), cell_of(state, last), 0
    for point in range(len(stones)):
        if not stones[point]:
            weigh(state, policy, cell_of(state, point))
