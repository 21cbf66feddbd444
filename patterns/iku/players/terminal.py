"""`curses`: a person at a full-screen terminal board."""

import sys
import textwrap
from collections.abc import Callable
from contextlib import ExitStack

import blessed

from iku.analysis import NO_LIMIT, Limit, Player
from iku.players.person import Person, example_point, last_move_text
from iku.rules.board import SYMBOLS, Board
from iku.rules.moves import BLACK, COLUMNS, RESIGN, WHITE, Colour
from iku.views.board_svg import star_points

STEPS = {"KEY_UP": (-1, 0), "KEY_DOWN": (1, 0), "KEY_LEFT": (0, -1), "KEY_RIGHT": (0, 1)}
END_OF_INPUT = "\x04"
LONGEST_WORD = 8
RESIZE_SECONDS = 0.5
"""How often the size of the window is looked at."""
WOOD, LINES, INK, CHALK, MARK = 179, 94, 16, 231, 160
"""Among the terminal's 256 colours."""


def seat_person(adviser: Callable[[], Player]) -> Person:
    """At a board if the keyboard and an output stream are a terminal that can draw one."""
    for stream in (sys.stdout, sys.stderr):
        if sys.stdin.isatty() and stream.isatty() and (terminal := blessed.Terminal(stream=stream)).move_xy(0, 0):
            return TerminalPerson(adviser, terminal)
    return Person(adviser)


class TerminalPerson(Person):
    """Takes the screen at its first turn, and gives it back when closed."""

    def __init__(self, adviser: Callable[[], Player], terminal: blessed.Terminal) -> None:
        super().__init__(adviser)
        self._terminal = terminal
        # Stones of one shape need colours to tell them apart.
        pretty = terminal.number_of_colors >= 256 and terminal.stream.encoding.lower() == "utf-8"
        self._symbols = tuple("·●●" if pretty else SYMBOLS)
        self._screen: ExitStack | None = None
        self._cursor = 0
        self._typed = self._message = self._frame = ""
        self._hinted: list[int] = []

    def choose(self, board: Board, colour: Colour | None = None, *, limit: Limit = NO_LIMIT) -> int:
        point = super().choose(board, colour, limit=limit)
        if point != RESIGN:
            after = board.copy()
            after.play(board.mover(colour), point)
            self._cursor, self._message, self._hinted = point if point >= 0 else self._cursor, "", []
            self._draw(after, f"{after.to_move.name.title()} is thinking")
        return point

    def begin_turn(self, board: Board, colour: Colour) -> None:
        if self._screen is None:
            self._screen, self._cursor = ExitStack(), board.point(example_point(board))
            for mode in (self._terminal.fullscreen, self._terminal.hidden_cursor, self._terminal.cbreak):
                self._screen.enter_context(mode())
        self._message, self._frame, self._hinted = "", "", []

    def read(self, board: Board, colour: Colour) -> str:
        """What was typed before Enter, or else the point under the cursor."""
        while True:
            entry = f"{self._typed}_" if self._typed else board.name(self._cursor)
            self._draw(board, f"{colour.name.title()} to play: {entry}")
            try:
                key = self._terminal.inkey(timeout=RESIZE_SECONDS)
            except EOFError:
                return "quit"
            if key.name in STEPS:
                self._move_cursor(board.size, *STEPS[key.name])
            elif key.name == "KEY_ENTER" or key == " ":
                typed, self._typed = self._typed, ""
                return typed or board.name(self._cursor)
            elif key.name in ("KEY_BACKSPACE", "KEY_DELETE", "KEY_ESCAPE"):
                self._typed = "" if key.name == "KEY_ESCAPE" else self._typed[:-1]
            elif key in ("?", END_OF_INPUT):
                return "hint" if key == "?" else "quit"
            elif key.isascii() and key.isalnum():
                self._typed = (self._typed + key)[:LONGEST_WORD]

    def tell(self, message: str) -> None:
        self._message = message

    def show_hints(self, board: Board, hints: dict[int, str]) -> None:
        self._hinted = list(hints)
        self._cursor = self._hinted[0]
        self.tell("\n".join(f"{rank}) {line}" for rank, line in enumerate(hints.values(), 1)))

    def close(self) -> None:
        if self._screen:
            self._screen.close()
            self._screen = None
        super().close()

    def _move_cursor(self, size: int, down: int, right: int) -> None:
        row, column = divmod(self._cursor, size)
        self._cursor = min(max(row + down, 0), size - 1) * size + min(max(column + right, 0), size - 1)
        self._typed = ""

    def _draw(self, board: Board, prompt: str) -> None:
        terminal = self._terminal
        letters = terminal.color(INK) + "    " + " ".join(COLUMNS[: board.size]) + "    "
        # In a low window, the rows around the cursor are shown.
        shown = min(board.size, max(terminal.height - 2, 1))
        top = min(max(self._cursor // board.size - shown // 2, 0), board.size - shown)
        rows = [letters, *self._rows(board)[top : top + shown], letters]
        frame = terminal.home + "".join(
            terminal.move_xy(0, y) + terminal.on_color(WOOD) + row + terminal.normal + terminal.clear_eol
            for y, row in enumerate(rows)
        )
        left, below = 2 * board.size + 9, len(rows)
        x, y = (left, 0) if terminal.width - left >= 20 or terminal.height <= below else (0, below)
        panel = _panel(board, prompt, self._message, width=max(terminal.width - x - 1, 1))[: terminal.height - y]
        frame += terminal.clear_eos + "".join(terminal.move_xy(x, y + i) + line for i, line in enumerate(panel))
        if frame != self._frame:
            self._frame = frame
            print(frame, end="", file=terminal.stream, flush=True)

    def _rows(self, board: Board) -> list[str]:
        """The board's rows, with the last move in round brackets and the cursor in square ones."""
        size, paint = board.size, self._terminal.color
        empty, black, white = self._symbols
        symbols = [paint(LINES) + empty] * size**2
        for point in star_points(size):
            symbols[point] = paint(LINES) + "+"
        for rank, point in enumerate(self._hinted, 1):
            symbols[point] = paint(MARK) + str(rank)
        for point, stone in enumerate(board.stones.ravel().tolist()):
            if stone:
                symbols[point] = paint(INK) + black if stone == BLACK else paint(CHALK) + white
        gaps = [[" "] * (size + 1) for _ in range(size)]
        for point, brackets in ((board.last_move.point if board.last_move else -1, "()"), (self._cursor, "[]")):
            if point >= 0:
                gaps[point // size][point % size : point % size + 2] = [paint(MARK) + side for side in brackets]
        return [
            f"{paint(INK)}{size - row:3}"
            + "".join(gap + symbol for gap, symbol in zip(gaps[row], [*symbols[row * size :][:size], ""], strict=True))
            + f"{paint(INK)}{size - row:<3}"
            for row in range(size)
        ]


def _panel(board: Board, prompt: str, message: str, *, width: int) -> list[str]:
    lines = [
        prompt,
        last_move_text(board),
        *message.splitlines(),
        "",
        f"Komi {board.komi:g}",
        f"Captures: Black {board.prisoners(BLACK)}, White {board.prisoners(WHITE)}",
        "",
        "arrows  move the cursor",
        "Enter   play there",
        "?       hint",
        "",
        f"Or type {example_point(board)}, pass (p), undo (u), resign or quit, and then Enter.",
    ]
    return [part for line in lines for part in textwrap.wrap(line, width) or [""]]
