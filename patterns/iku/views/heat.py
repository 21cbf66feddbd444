"""The board that `iku predict` prints: each point shaded by its probability, and the likeliest moves lettered."""

from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np
from rich.text import Text

from iku.rules.board import SYMBOLS, Board
from iku.rules.moves import COLUMNS
from iku.views.board_svg import star_points

LETTERS = ascii_lowercase
SHADES = {0.005: 186, 0.02: 150, 0.05: 116, 0.15: 75, 0.4: 33}
"""The terminal colour of a point from each probability up. They run from the board's yellow to blue."""
_WOOD = 179
_INKS = ("color(94)", "color(16)", "color(231)")


def heat_board(board: Board, probabilities: np.ndarray, lettered: Sequence[int], *, colourful: bool) -> Text:
    """`probabilities` has one value a point. Without colour, the stones are X and O and only the letters show."""
    size, stones, last = board.size, board.stones.ravel(), board.last_move
    symbols = np.array(list("·●●" if colourful else SYMBOLS))[stones]
    symbols[[point for point in star_points(size) if not stones[point]]] = "+"
    symbols[list(lettered)] = list(LETTERS[: len(lettered)])
    shades = np.array([_WOOD, *SHADES.values()])[np.searchsorted(list(SHADES), probabilities, side="right")]
    frame = f"color(16) on color({_WOOD})"
    lines = [Text("   " + "".join(f" {letter} " for letter in COLUMNS[:size]) + "   ", frame)]
    for row in range(size):
        line = Text(f"{size - row:2} ", frame)
        for point in range(row * size, (row + 1) * size):
            ink = "bold color(16)" if point in lettered else _INKS[stones[point]]
            form = "({})" if last and last.point == point else " {} "
            line.append(form.format(symbols[point]), f"{ink} on color({shades[point]})")
        lines.append(line.append(f" {size - row:<2}"))
    lines.append(lines[0])
    if colourful:
        key = [(f" {least * 100:g}%+ ", f"color(16) on color({shade})") for least, shade in SHADES.items()]
        lines.append(Text.assemble("   ", *key))
    return Text("\n", no_wrap=True, overflow="crop").join(lines)
