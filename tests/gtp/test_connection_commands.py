"""Hex as HexGui speaks it and Havannah as Castro does, from both ends."""

import io
import re
import textwrap

import pytest

from iku.gtp.client import Reply
from iku.gtp.position import Mirror
from iku.gtp.server import Server
from iku.gtp.session import Session
from iku.players.greedy import GreedyPlayer
from iku.rules.board import Board


def check(kind, transcript):
    exchanges, replies = re.findall(r"> (.*)\n([^>]*)", textwrap.dedent(transcript)), io.BytesIO()
    requests = "".join(f"{request}\n" for request, _ in exchanges).encode()
    Server(Session(lambda: GreedyPlayer(seed=0), kind=kind), replies).serve(io.BytesIO(requests))
    assert re.sub(" +\n", "\n", replies.getvalue().decode()) == "".join(f"{reply}\n" for _, reply in exchanges)


def test_a_game_of_hex():
    check(
        "hex",
        """
        > boardsize 3 4
        ? unacceptable size
        > boardsize 20 20
        ? unacceptable size
        > boardsize 3 3
        =
        > play-game A1 b1 a2 c1
        =
        > play-game c3 c3
        ? illegal move
        > play black a1
        ? illegal move
        > play black pass
        ? illegal move
        > play black d1
        ? illegal move
        > play white resign
        =
        > all_legal_moves black
        = b2 c2 a3 b3 c3
        > final_score
        ? cannot score
        > genmove black
        = a3
        > final_score
        = B+
        > genmove white
        = resign
        > reg_genmove white
        = resign
        > undo
        =
        > genmove white
        = a3
        > known_command fixed_handicap
        = false
    """,
    )


def test_swapping_in_hex():
    check(
        "hex",
        """
        > boardsize 2 2
        =
        > play black a2
        =
        > play white swap-pieces
        ? illegal move
        > param_game allow_swap 1
        =
        > param_game
        =
        [bool] allow_swap 1
        > reg_genmove white
        = b1
        > genmove white
        = swap-pieces
        > all_legal_moves
        = a1 a2 b2
        > boardsize 2 2
        =
        > play white b1
        =
        > all_legal_moves
        = a1 a2 b2
    """,
    )


def test_a_game_of_havannah():
    check(
        "havannah",
        """
        > boardsize 11
        ? unacceptable size
        > boardsize 4
        =
        > swap 1
        =
        > white g4
        =
        > playgame swap d4 g5 d4
        ? illegal move
        > playgame swap d4 g5 c3 g6
        =
        > havannah_winner
        = none
        > genmove
        = g7
        > undo
        =
        > gridcoords
        =
        > play b g4
        =
        > history
        = g1 swap d4 g2 c3 g3 g4
        > havannah_winner
        = black
        > undo 8
        ? cannot undo
        > undo 6
        =
        > hguicoords
        =
        > history
        = g4
    """,
    )


class Listener:
    running, starts = True, 1

    def __init__(self, *known):
        self.known, self.sent = known, []

    def knows(self, name):
        return name in self.known

    def exchange(self, commands):
        self.sent += commands
        return [Reply(True, "")] * len(commands)

    ask_all = exchange


@pytest.mark.parametrize(
    ("kind", "known", "swap", "expected"),
    [
        ("hex", [], "swap", "boardsize 5 5, play B c2, boardsize 5 5, play W b3, play B a1"),
        ("hex", [], "swap-sides", "boardsize 5 5, play B c2, boardsize 5 5, play B c2, play W a1"),
        (
            "hex",
            ["param_game", "undo"],
            "swap",
            "boardsize 5 5, param_game allow_swap 1, play B c2, "
            "boardsize 5 5, param_game allow_swap 0, play W b3, play B a1",
        ),
        (
            "havannah",
            ["clear_board", "swap"],
            "swap",
            "boardsize 5, clear_board, swap 1, play W c2, play B swap, play W a1",
        ),
    ],
)
def test_what_an_engine_is_sent(kind, known, swap, expected):
    board, engine = Board(5, kind=kind, swap=True), Listener(*known)
    mirror = Mirror(engine)
    for move in ("c2", swap, "a1"):
        board.play(board.to_move, move)
        mirror.show(board)
    assert ", ".join(engine.sent) == expected
