"""Go boards as SVG: data in, a string out. `board_svg` draws a position; other pictures add layers to a `Canvas`."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from iku.rules.moves import BLACK, COLUMNS, WHITE, handicap_points

SPACING = 24
"""The distance between lines, in the picture's units."""
MARGIN = 32
RADIUS = 11.4
"""A stone's radius."""
WOOD, LINE, INK, RING = "#ecd29a", "#6b5632", "#1c1c1e", "#c81e1e"


class Mark(NamedTuple):
    """A disc with a few characters on it. Its colours share it as equal slices."""

    point: int
    label: str
    colours: Sequence[str]


class Canvas:
    """An empty board with coordinates. What is added later lies on top, and all text is escaped."""

    def __init__(self, size: int, *, title: str = "") -> None:
        self.size, side = size, 2 * MARGIN + (size - 1) * SPACING
        self.root = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {side} {side}")
        _set(self.root, width=side, height=side, role="img", font_family="sans-serif", text_anchor="middle")
        _set(self.root, data_margin=MARGIN, data_spacing=SPACING)
        self.add("title", text=title or f"A {size}x{size} Go board")
        self.add("rect", width=side, height=side, rx=6, fill=WOOD)
        self._draw_grid()
        self._draw_coordinates(side)

    def centre(self, point: int) -> tuple[int, int]:
        row, column = divmod(int(point), self.size)
        return MARGIN + column * SPACING, MARGIN + row * SPACING

    def add(
        self, tag: str, parent: ElementTree.Element | None = None, *, text: str = "", **attributes: object
    ) -> ElementTree.Element:
        """Add an element. In the names of attributes, `_` stands for `-`."""
        element = ElementTree.SubElement(self.root if parent is None else parent, tag)
        # XML cannot hold control characters, even escaped.
        element.text = "".join(character if character.isprintable() else " " for character in text)
        _set(element, **attributes)
        return element

    def at(self, point: int, kind: str) -> ElementTree.Element:
        """A group whose origin is a point, and whose `data-kind` says what it shows."""
        return self.add("g", data_kind=kind, transform="translate({} {})".format(*self.centre(point)))

    def stones(self, stones: np.ndarray, *, last: int | None = None) -> None:
        """Draw an array such as `Board.stones`, with a small circle on the stone played last."""
        for colour, fill, contrast in ((BLACK, INK, "#fff"), (WHITE, "#fcfcfa", INK)):
            name, points = colour.name.lower(), np.flatnonzero(stones == colour).tolist()
            for point in points:
                self.add("circle", self.at(point, name), r=RADIUS, fill=fill, stroke=INK, stroke_width=0.8)
            if last is not None and last in points:
                self.add("circle", self.at(last, f"last-{name}"), r=5, fill="none", stroke=contrast, stroke_width=2)

    def mark(self, mark: Mark) -> None:
        group = self.at(mark.point, "mark")
        # A stroke as wide as its circle's diameter fills a disc, and one dash of it is a slice.
        around = math.pi * RADIUS
        for index, colour in enumerate(mark.colours):
            dash = f"{around * (1 - index / len(mark.colours)):.2f} {around:.2f}"
            shape = {"r": RADIUS / 2, "stroke_width": RADIUS, "transform": "rotate(-90)", "fill": "none"}
            self.add("circle", group, stroke=colour, stroke_dasharray=dash, **shape)
        height = min(14, 23 / max(len(mark.label), 1))
        self.add("text", group, text=mark.label, dy="0.36em", font_size=height, font_weight="bold", fill="#fff")

    def ring(self, point: int) -> None:
        """Circle a point, outside any stone or mark on it."""
        self.add("circle", self.at(point, "ring"), r=RADIUS + 1.4, fill="none", stroke=RING, stroke_width=3.2)

    def __str__(self) -> str:
        return ElementTree.tostring(self.root, encoding="unicode")

    def _draw_grid(self) -> None:
        length = (self.size - 1) * SPACING
        offsets = range(MARGIN, MARGIN + length + 1, SPACING)
        lines = "".join(f"M{MARGIN} {offset}h{length}M{offset} {MARGIN}v{length}" for offset in offsets)
        self.add("path", d=lines, stroke=LINE, stroke_width=0.8, fill="none")
        self.add("rect", x=MARGIN, y=MARGIN, width=length, height=length, stroke=LINE, stroke_width=1.6, fill="none")
        for point in star_points(self.size):
            self.add("circle", self.at(point, "star"), r=2.6, fill=LINE)

    def _draw_coordinates(self, side: int) -> None:
        group = self.add("g", font_size=11, fill=LINE)
        for index in range(self.size):
            along = MARGIN + index * SPACING
            for edge in (11, side - 11):
                self.add("text", group, text=COLUMNS[index], x=along, y=edge, dy="0.36em")
                self.add("text", group, text=str(self.size - index), x=edge, y=along, dy="0.36em")


def star_points(size: int) -> list[int]:
    if size < 7:
        return []
    return handicap_points(4 if size == 7 or size % 2 == 0 else 5 if size < 15 else 9, size)


def board_svg(
    stones: np.ndarray, *, last: int | None = None, marks: Iterable[Mark] = (), ring: int | None = None, title: str = ""
) -> str:
    """A position, given as `Board.stones`. A pass has no place on the board, so its mark or ring is left out."""
    canvas = Canvas(len(stones), title=title)
    canvas.stones(stones, last=last)
    for mark in marks:
        if mark.point >= 0:
            canvas.mark(mark)
    if ring is not None and ring >= 0:
        canvas.ring(ring)
    return str(canvas)


def _set(element: ElementTree.Element, **attributes: object) -> None:
    for name, value in attributes.items():
        element.set(name.replace("_", "-"), f"{value:.6g}" if isinstance(value, float) else str(value))
