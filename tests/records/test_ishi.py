import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iku.errors import IkuError
from iku.records import ishi


@pytest.mark.parametrize(
    "record",
    [
        "BOARDSIZE 9\nEVENT After the size\nB 1 C7\nW 2 G3",
        "Club night\n\nevent: x\rboardsize: 9x9\r\tb\t1\tc7\rW G3\rB 3 resign\r",
        "EVENT (;B[aa])\nBOARDSIZE 9\nB 1 C7\nVAR\nB 1 A1\nSETUP W A2\nENDVAR\nMARK C7\nW 9 G3\n",
        "EVENT\nBOARDSIZE 9\nB 1 C7\nDIAGRAM 1\nSETUP B A1\nENDDIAGRAM\nW 2 G3\n",
        "\ufeffEVENT\r\nBOARDSIZE 9\r\nB 1 C7\r\nW 2 G3\r\n".encode("utf-16-le"),
    ],
)
def test_a_record_as_people_type_it(moves, record):
    assert moves(record, "record") == ["B C7, W G3"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [("W 2 I3", "unreadable"), ("W 2 K3", "off the board"), ("SETUP B A1", "set up"), ("VARIATION", "no end")],
)
def test_a_game_is_cut_at_a_bad_line(read, line, cause):
    (game,), _ = read(f"EVENT\nBOARDSIZE 9\nB 1 C7\n{line}\nB 3 E5\n", "game.go")
    assert len(game.moves) == 1
    assert cause in game.cut


def test_bad_events_are_skipped(read):
    games, tally = read("EVENT\nBOARDSIZE 99\nEVENT\nB 1 A1\nEVENT\nSETUP A1\nEVENT\nB 1 A1\nCOM\n", "games.go")
    assert ([game.source[-2:] for game in games], tally.skipped) == (["#2"], 3)


@given(
    st.lists(
        st.sampled_from(["\n", " ", "B ", "W 1 ", "A1", "b2", "PASS", "SETUP ", "EVENT", "COM", "VAR", "HANDICAP 2"])
    )
)
def test_any_text_gives_games_or_named_faults(pieces):
    for event in ishi.events(pieces):
        if isinstance(event, list):
            with contextlib.suppress(IkuError):
                game = ishi.parse_game(event)
                (again,) = ishi.events([ishi.format_game(game)])
                assert ishi.parse_game(again).fingerprint == game.fingerprint
