"""Ladder reading on bitboards. Ko is ignored.

`reading` is an array of two sets: the board's points, and a trace to which every stone placed or examined is added.
A result depends on nothing further than two steps from the trace. The limits count moves and forks along one line of
play, never work done, so that a result does not depend on the order in which moves are tried.
"""

import numpy as np

from iku.compiled.kernels import inline, inner
from iku.compiled.vectors import Vector, store
from iku.rules.bitboards import ROWS, any_in, beside_two, count, first, flood, grow, nothing, only, stored

BOARD, TRACE = 0, 1
ALLOWANCE = 140
"""What a line of play may spend: 1 an atari, and FORK more for each choice between real options. Then it escapes."""
FORK = 20


@inline
def _trace(reading: np.ndarray, cells: Vector) -> None:
    store(reading, ROWS, stored(reading, TRACE) | cells)


@inner
def _survivors(reading: np.ndarray, stone: Vector, movers: Vector, others: Vector) -> Vector:
    """`others`, less what a new stone captures. `movers` includes that stone."""
    breathing = grow(stored(reading, BOARD) & ~(movers | others))
    suspects = grow(stone) & others & ~breathing
    while any_in(suspects):
        chain = flood(only(first(suspects)), others)
        _trace(reading, chain)
        suspects &= ~chain
        if not any_in(chain & breathing):
            others &= ~chain
    return others


@inner
def defences(reading: np.ndarray, prey: Vector, friends: Vector, hunters: Vector) -> Vector:
    """The moves that might save a chain in atari: its liberty, and the captures of its neighbours."""
    empty = stored(reading, BOARD) & ~(friends | hunters)
    moves, suspects = grow(prey) & empty, grow(prey) & hunters & ~beside_two(empty)
    while any_in(suspects):
        chain = flood(only(first(suspects)), hunters)
        _trace(reading, chain)
        suspects &= ~chain
        liberties = grow(chain) & empty
        if not any_in(liberties ^ only(first(liberties))):
            moves |= liberties
    return moves


@inner
def after_atari(reading: np.ndarray, prey: Vector, friends: Vector, hunters: Vector, stone: Vector) -> Vector:
    """The friends left and the defences, once a hunter's stone fills one of the prey's two liberties.

    A third result says whether that stone was legal.
    """
    hunters |= stone
    _trace(reading, stone)
    friends = _survivors(reading, stone, hunters, friends)
    empty = stored(reading, BOARD) & ~(friends | hunters)
    chain = stone if any_in(grow(stone) & empty) else flood(stone, hunters)
    _trace(reading, chain)
    if not any_in(grow(chain) & empty):
        return friends, nothing(), False
    return friends, defences(reading, prey, friends, hunters), True


@inner
def escapes(reading: np.ndarray, prey: Vector, friends: Vector, hunters: Vector, stone: Vector, allowance: int) -> bool:
    """Whether the prey is out of the ladder after its owner plays a stone. The prey may be that stone itself."""
    if allowance <= 0:
        return True
    friends |= stone
    hunters = _survivors(reading, stone, friends, hunters)
    prey = flood(prey | (stone & grow(prey)), friends)
    _trace(reading, prey | stone)
    empty = stored(reading, BOARD) & ~(friends | hunters)
    liberties = grow(prey) & empty
    if count(liberties) != 2:
        return count(liberties) > 2
    one = only(first(liberties))
    other = liberties ^ one
    _trace(reading, liberties)
    # An atari is hopeless if extending to the other liberty gains three more.
    ataris = one if count(grow(other) & empty & ~liberties) < 3 else nothing()
    ataris |= other if count(grow(one) & empty & ~liberties) < 3 else nothing()
    allowance -= 1 if any_in(ataris ^ liberties) else 1 + FORK
    while any_in(ataris):
        atari = only(first(ataris))
        ataris ^= atari
        left, moves, caught = after_atari(reading, prey, friends, hunters, atari)
        remaining = allowance - FORK * any_in(moves & ~liberties)
        while caught and any_in(moves):
            move = only(first(moves))
            moves ^= move
            caught = not escapes(reading, prey, left, hunters | atari, move, remaining)
        if caught:
            return False
    return True


@inner
def working_defences(reading: np.ndarray, prey: Vector, friends: Vector, hunters: Vector, moves: Vector) -> Vector:
    """Those of the moves after which the prey escapes."""
    working = nothing()
    while any_in(moves):
        move = only(first(moves))
        moves ^= move
        if escapes(reading, prey, friends, hunters, move, ALLOWANCE):
            working |= move
    return working


@inner
def deciding_moves(reading: np.ndarray, prey: Vector, friends: Vector, hunters: Vector) -> Vector:
    """For a chain in atari, the moves that save it; for one with two liberties, the ataris that capture it."""
    liberties = grow(prey) & stored(reading, BOARD) & ~(friends | hunters)
    store(reading, ROWS, prey | liberties)
    if count(liberties) == 1:
        return working_defences(reading, prey, friends, hunters, defences(reading, prey, friends, hunters))
    working = nothing()
    while any_in(liberties):
        atari = only(first(liberties))
        liberties ^= atari
        left, moves, legal = after_atari(reading, prey, friends, hunters, atari)
        if legal and not any_in(working_defences(reading, prey, left, hunters | atari, moves)):
            working |= atari
    return working
