"""The terminal board, through a real pseudo-terminal whose output is drawn on an emulated screen."""

import os
import select
import subprocess
import sys
import time

import pyte
import pytest

from iku.records.collection import read_game
from iku_cli.main import main

termios = pytest.importorskip("termios", reason="Windows has no pseudo-terminals of this kind")
UP, RIGHT, ENTER, BACKSPACE, CTRL_C = "\x1b[A", "\x1b[C", "\r", "\x7f", "\x03"
LEAVE_FULL_SCREEN, SHOW_CURSOR = b"\x1b[?1049l", b"\x1b[?25h"
PATIENCE_SECONDS = 180


class Terminal:
    def __init__(self, words, rows, kind):
        self.keyboard, self.device = os.openpty()
        termios.tcsetwinsize(self.device, (rows, 80))
        self.modes, self.screen, self.output = termios.tcgetattr(self.device), pyte.Screen(80, rows), b""
        self.stream = pyte.ByteStream(self.screen)
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.device)
        unset = ("NO_COLOR", "COLORTERM", "LINES", "COLUMNS")
        settings = {key: value for key, value in os.environ.items() if key not in unset}
        command = [sys.executable, "-m", "iku_cli", "play", *words.split()]
        self.process = subprocess.Popen(command, env=settings | {"TERM": kind, "PYTHONUTF8": "1"}, **streams)

    def press(self, keys, *, until):
        """Type, and wait for each of the texts to be on the screen."""
        os.write(self.keyboard, keys.encode())
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not all(text in "\n".join(self.screen.display) for text in until):
            alive = self.process.poll() is None and time.monotonic() < deadline
            if select.select([self.keyboard], [], [], 0.2)[0]:
                self.output += (drawn := os.read(self.keyboard, 65536))
                self.stream.feed(drawn)
            else:
                assert alive, "\n".join([f"no {until} on", *self.screen.display])

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.keyboard)
        os.close(self.device)


@pytest.fixture
def start(tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)

    def start(words, rows=24, kind="xterm-256color"):
        terminal = Terminal(words, rows, kind)
        request.addfinalizer(terminal.close)
        return terminal

    return start


def test_a_game_with_cursor_typing_hint_undo_pass_and_resignation(start):
    assert main(["study", "map", "3x3", "hints.h5", "allgames", "--games", "2", "--quiet"]) == 0
    terminal = start("curses hint=hints.h5 greedy game.sgf --size 9")
    terminal.press("", until=["Black to play: E5", "5 · · · ·[+]· · · · 5"])
    terminal.press(UP * 9 + RIGHT, until=["Black to play: F9", "9 · · · · ·[·]· · · 9"])
    terminal.press(ENTER, until=["2. White played", "[●]", "(●)"])
    colours = {cell.fg for row in terminal.screen.buffer.values() for cell in row.values() if cell.data == "●"}
    assert colours == {"000000", "ffffff"}
    terminal.press(ENTER, until=["the point is occupied"])
    terminal.press(f"a2{BACKSPACE}1", until=["Black to play: a1_"])
    terminal.press(ENTER, until=["4. White played", "1[●]"])
    terminal.press("?", until=["[1]", "1) ", "3) "])
    terminal.press(f"u{ENTER}", until=["2. White played", "  1 · "])
    terminal.press(f"pass{ENTER}", until=["4. White played"])
    terminal.press(f"resign{ENTER}", until=["White wins by resignation", "added the game"])
    assert terminal.process.wait() == 0
    game = read_game("game.sgf")
    assert [game.name(point) for _, point in game.moves[::2]] == ["F9", "pass"]
    assert termios.tcgetattr(terminal.device) == terminal.modes


def test_a_low_plain_terminal_scrolls_and_ctrl_c_gives_it_back(start):
    terminal = start("greedy curses game.sgf", rows=12, kind="xterm")
    terminal.press("", until=["White to play: K10"])
    assert not any(line.startswith(" 19") for line in terminal.screen.display)
    terminal.press(UP * 9 + ENTER, until=["3. Black played", " 19 . . . . . . . . .[O]"])
    terminal.press(CTRL_C, until=["interrupted"])
    assert terminal.process.wait() == 130
    assert LEAVE_FULL_SCREEN in terminal.output
    assert SHOW_CURSOR in terminal.output
    assert termios.tcgetattr(terminal.device) == terminal.modes
    assert len(read_game("game.sgf").moves) == 3
