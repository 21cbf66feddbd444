"""The small facts about a move that the linear model crosses and the network embeds. Each is a small integer."""

import numpy as np

from iku.compiled.kernels import Record, inline, inner
from iku.compiled.layout import record_type
from iku.compiled.vectors import Vector, greatest, least, load, splat, store, where_above
from iku.features.chains import NO_CHAIN, size_class, status_at, survey_chains
from iku.features.effects import effect
from iku.features.tracker import progress, recent_move
from iku.features.zones import DISTANCE, NO_GROUP, OWNER, SAFETY, field, survey_zones, zone_of
from iku.rules.bitboards import ROWS, flood, grow, holds, only
from iku.rules.go import CELLS, MARGIN, SIDES, STRIDE

# Facts of the position.
PHASE = 0  # 0-9 by thirties of moves; 10-15 for the first six
KO = 1  # 2 while a ko is banned, 1 just after
LAST_STATUS = 2  # of the chain that holds the last move
THREAT = 3  # how short of liberties the last move left the mover's chains: 0 to 5
PRESSURE = 4  # the safety and bulk of the mover's weakest group near the last move
# Facts of the move.
PLACE, LINE = 5, 6
LAST, SECOND_LAST, THIRD_LAST, FOURTH_LAST = 7, 8, 9, 10  # distances to the latest moves
NEAR, NEAR_OWN = 11, 12  # the first two of those, coarsely
TOUCHES = 13  # bits: the last move's chain, the mover's last chain, a chain that the last move touched
FIGHT = 14  # bits: beside a group of the mover's near the last move, beside the last move's group
AGE_INNER, AGE_MIDDLE, AGE_OUTER = 15, 16, 17
MINE, THEIRS = 18, 19  # liberties, ladder and size of the chain that a stone of each colour would make
TAKE, ATARI, GUARD = 20, 21, 22  # stones taken or saved; put in atari or laddered; the opponent's here
WEAKEST, JOINS, LIBERTIES = 23, 24, 25
GROUND, OWN_GROUP, ENEMY_GROUP, EYE_SPACE = 26, 27, 28, 29
# Facts that the linear model adds from its shapes: depths of its five walks, each side's weight, and two hashes.
SHAPE, ANSWER_SHAPE, REPLY_SHAPE, FOLLOW_SHAPE, OPENING_SHAPE = 30, 31, 32, 33, 34
OWN_WEIGHT, RIVAL_WEIGHT, INNER_SHAPE, MIDDLE_SHAPE = 35, 36, 37, 38
FACTS, FACTS_PADDED = 39, 48

FAR, NO_MOVE = 24, 25
_COLUMNS = np.arange(STRIDE, dtype=np.int16)

SURVEY = record_type(
    ("position", "i4", FACTS_PADDED),  # the facts of the position
    ("fights", "u4", (2, ROWS)),  # the two sets behind FIGHT
    ("touched", "i1", CELLS),  # TOUCHES, by a chain's head
    # By cell: the facts that every move needs.
    ("place", "i2", CELLS),
    ("distance", "i2", (4, CELLS)),
    ("near", "i2", (2, CELLS)),
    ("age", "i2", (3, CELLS)),
    ("ground", "i2", CELLS),
)


@inline
def _one_if_above(values: Vector, bound: int) -> Vector:
    return where_above(values, bound, 1, 0)


@inline
def _distances(row: int, cell: int) -> Vector:
    across, down = load(_COLUMNS, 0, STRIDE) - (cell & 31), abs(row - (cell >> 5))
    across = greatest(across, across * -1)
    return least(across + down + greatest(across, down), FAR) if cell else splat(np.int16(NO_MOVE), STRIDE)


@inline
def _survey_row(tracker: Record, survey: Record, colour: int, row: int) -> None:
    """PLACE is ten times the distance to the nearest edge, plus that to the nearest edge across; both at most 9.

    GROUND is whose zone a point is in, how far it is from a stone, and how safe that group is.
    """
    at, side, x = row * STRIDE, tracker.board.side, load(_COLUMNS, 0, STRIDE) - 1
    x, y = least(least(x, x * -1 + (side - 1)), 9), min(row - MARGIN, MARGIN + side - 1 - row, 9)
    store(survey.place, at, least(x, y) * 10 + greatest(x, y))
    for back in range(2):
        distance = load(survey.distance, back * CELLS + at, STRIDE)
        near = _one_if_above(distance, 3) + _one_if_above(distance, 5) + _one_if_above(distance, 9)
        store(survey.near, back * CELLS + at, near)
    for reach in range(3):
        waited, age = load(tracker.rings.changed_at, reach * CELLS + at, STRIDE) * -1 + (tracker.moves - 1), x & 0
        for bit in range(7):
            age += _one_if_above(waited, (1 << bit) - 1)
        store(survey.age, reach * CELLS + at, age)
    ground = load(tracker.zones.ground, at, STRIDE)
    owner = field(ground, OWNER)
    whose = where_above(owner ^ colour, 0, 0, 1) + where_above(owner ^ (3 - colour), 0, 0, 2)
    store(survey.ground, at, (whose * 4 + field(ground, DISTANCE)) * 4 + field(ground, SAFETY))


@inner
def _survey_last_move(tracker: Record, survey: Record, colour: int, last: int) -> None:
    board, chains, facts = tracker.board, tracker.chains, survey.position
    facts[LAST_STATUS] = status_at(board, chains, last)
    survey.touched[board.head[last]] |= 1
    for step in SIDES:
        if board.colour[last + step] == colour:
            facts[THREAT] = max(facts[THREAT], 5 - status_at(board, chains, last + step))
            survey.touched[board.head[last + step]] |= 4
    facts[PRESSURE] = tracker.zones.weakest[colour - 1, last] >> 2
    own = zone_of(tracker.zones, colour)
    store(survey.fights, 0, grow(flood(grow(grow(only(last))) & own, own)))
    store(survey.fights, ROWS, grow(flood(only(last), zone_of(tracker.zones, 3 - colour))))


@inner
def survey_position(tracker: Record, survey: Record, colour: int, remembers: bool) -> None:
    """Find what the facts of a colour's moves are made from. Unless it `remembers`, no move counts as recent."""
    board, facts, number = tracker.board, survey.position, progress(tracker)
    survey_chains(board, tracker.chains)
    survey_zones(board, tracker.chains, tracker.zones)
    facts[PHASE] = 10 + number if number < 6 else min(number // 30, 9)
    facts[KO] = 2 if board.ko and board.ko_colour == colour else tracker.moves - tracker.ko_at < 5
    facts[LAST_STATUS], facts[THREAT], facts[PRESSURE] = NO_CHAIN, 0, NO_GROUP
    survey.fights[:] = 0
    for at in range(0, CELLS, 64):
        store(survey.touched, at, splat(np.int8(0), 64))
    for back in range(4):
        cell = recent_move(tracker, colour, back) * remembers
        for row in range(MARGIN, MARGIN + board.side):
            store(survey.distance, back * CELLS + row * STRIDE, _distances(row, cell))
        if cell and back == 0:
            _survey_last_move(tracker, survey, colour, cell)
        survey.touched[board.head[cell]] |= 2 * (back == 1)
    survey.touched[0] = 0
    for row in range(MARGIN, MARGIN + board.side):
        _survey_row(tracker, survey, colour, row)


@inline
def _tactical_facts(board: Record, chains: Record, cell: int, colour: int, facts: np.ndarray) -> None:
    rival = 3 - colour
    liberties, laddered, stones, captured, ataried, joined, weakest = effect(board, chains, cell, colour)
    facts[MINE] = (min(liberties, 6) * 2 + laddered) * 4 + size_class(stones - 1, 3)
    facts[LIBERTIES] = 0 if laddered else min(liberties, 7)
    facts[TAKE] = size_class(captured, 3) * 4 + chains.rescue[colour - 1, cell]
    facts[ATARI] = size_class(ataried, 3) * 4 + chains.attack[colour - 1, cell]
    facts[WEAKEST], facts[JOINS] = weakest * 8, joined * 5
    liberties, laddered, stones, captured, ataried, joined, weakest = effect(board, chains, cell, rival)
    facts[THEIRS] = (min(liberties, 6) * 2 + laddered) * 4 + size_class(stones - 1, 3)
    facts[GUARD] = (size_class(captured, 3) * 4 + chains.attack[rival - 1, cell]) * 4 + chains.rescue[rival - 1, cell]
    facts[WEAKEST] += weakest
    facts[JOINS] += joined


@inner
def move_facts(tracker: Record, survey: Record, cell: int, colour: int, facts: np.ndarray) -> None:
    """Fill the facts from PLACE to EYE_SPACE, for a legal move in a surveyed position."""
    cell &= 1023  # changes nothing, but spares each index its test for being negative
    facts[PLACE], facts[LINE], facts[GROUND] = survey.place[cell], min(survey.place[cell] // 10, 4), survey.ground[cell]
    for back in range(4):
        facts[LAST + back] = survey.distance[back, cell]
    facts[NEAR], facts[NEAR_OWN] = survey.near[0, cell], survey.near[1, cell]
    for reach in range(3):
        facts[AGE_INNER + reach] = survey.age[reach, cell]
    facts[TOUCHES] = 0
    for step in SIDES:
        facts[TOUCHES] |= survey.touched[np.uint16(tracker.board.head[np.uint16(cell + step)])]
    facts[FIGHT] = holds(survey.fights[0], cell) + 2 * holds(survey.fights[1], cell)
    _tactical_facts(tracker.board, tracker.chains, cell, colour, facts)
    own, enemy = tracker.zones.weakest[colour - 1, cell], tracker.zones.weakest[2 - colour, cell]
    facts[OWN_GROUP], facts[ENEMY_GROUP], facts[EYE_SPACE] = own >> 2, enemy >> 2, (own & 3) * 4 + (enemy & 3)
