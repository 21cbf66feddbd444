"""Hex and Havannah from their definitions. A cell is (x, y) in each game's published coordinates."""

import functools

STEPS = {
    "hex": [(1, 0), (-1, 0), (0, 1), (0, -1), (1, -1), (-1, 1)],
    "havannah": [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1)],
}


@functools.cache
def cells_by_name(kind, size):
    if kind == "hex":
        return {f"{chr(97 + x)}{y + 1}": (x, y) for y in range(size) for x in range(size)}
    span = range(2 * size - 1)
    return {f"{chr(97 + y)}{x + 1}": (x, y) for y in span for x in span if abs(x - y) < size}


@functools.cache
def around(kind, cell):
    return {(cell[0] + dx, cell[1] + dy) for dx, dy in STEPS[kind]}


def flood(kind, start, allowed):
    reached, edge = {start}, [start]
    while edge:
        found = around(kind, edge.pop()) & allowed - reached
        reached |= found
        edge += found
    return reached


def chains(kind, stones):
    left = set(stones)
    while left:
        chain = flood(kind, min(left), left)
        left -= chain
        yield chain


def hex_connects(size, stones, axis):
    """Black's axis is 1, and White's 0."""
    return any({0, size - 1} <= {cell[axis] for cell in chain} for chain in chains("hex", stones))


def havannah_shapes(size, stones):
    """`ring` goes round a cell that is not one's own, and `filled ring` round one that is."""
    cells, last, shapes = set(cells_by_name("havannah", size).values()), 2 * size - 2, set()

    def lines(x, y):
        return {
            i for i, on in enumerate([x == 0, y == 0, x == last, y == last, x - y == size - 1, y - x == size - 1]) if on
        }

    for chain in chains("havannah", stones):
        touched = [lines(*cell) for cell in chain]
        if sum(len(found) == 2 for found in touched) >= 2:
            shapes.add("bridge")
        if len({line for found in touched if len(found) == 1 for line in found}) >= 3:
            shapes.add("fork")
    shore = {other for cell in cells for other in around("havannah", cell)} - cells
    outside = flood("havannah", (-1, -1), shore | (cells - stones))
    if cells - stones - outside:
        shapes.add("ring")
    # With one stone lifted, its cell is cut off from the outside if and only if a ring goes round it.
    if any(not around("havannah", stone) & outside for stone in stones):
        shapes.add("ring" if "ring" in shapes else "filled ring")
    return shapes
