import pytest

from iku.records.collection import read_game
from iku.records.writing import write_games
from iku.rules.moves import WHITE

HAVANNAH = "(;FF[4]EV[null]PB[First]PW[Second]SZ[4]RU[LG]RE[W]SO[http://www.littlegolem.com];W[G1];B[swap];W[E2];B[A1])"
HEX = "(;FF[4]EV[hex.ch.1]PB[First]PW[Second]SZ[13]RE[B]SO[http://www.littlegolem.com];W[am];B[swap];W[ie];B[resign])"


@pytest.mark.parametrize(
    ("record", "wanted"),
    [
        (HAVANNAH, "W g4, B swap, W e3, B a1"),
        ("(;FF[4]SZ[4]\n;W[g4];B[swap];W[e3];B[resign])", "W g4, B swap, W e3, B resign"),
        ("(;GM[Havannah]SZ[4]AB[g7];B[G4];W[ e3 ])", "B g4, W e3"),
    ],
)
def test_havannah_is_read_in_each_dialect(moves, record, wanted):
    assert moves(record) == [wanted]


def test_little_golems_first_player_at_havannah_is_white(read):
    (game,), _ = read(HAVANNAH)
    assert (game.kind, game.board(0).to_move) == ("havannah", WHITE)
    assert (game.info["PW"], game.info["PB"], game.info["RE"]) == ("First", "Second", "B")


@pytest.mark.parametrize(
    ("record", "name", "written"),
    [
        (HAVANNAH, "a.sgf", ";W[g4];B[swap];W[e3];B[a1]"),
        (HAVANNAH, "a.hgf", ";W[G1];B[swap];W[E2];B[A1]"),
        (HEX, "a.sgf", ";B[a13];W[swap-pieces];B[i5];W[resign]"),
        (HEX, "a.hsgf", ";W[am];B[swap];W[ie];B[resign]"),
        ("(;GM[11];B[c2];W[swap-sides];W[d4])", "a.hsgf", "GM[11]"),
        ("(;GM[11];W[c2];B[d4])", "a.hsgf", "GM[11]"),
        ("(;GM[Havannah]SZ[4]AW[g7];B[g4])", "a.hgf", "AW[g7]"),
    ],
)
def test_a_files_suffix_picks_the_dialect_and_nothing_is_lost(read, tmp_path, record, name, written):
    (game,), _ = read(record)
    write_games(tmp_path / name, game)
    again = read_game(tmp_path / name)
    assert written in (tmp_path / name).read_text()
    assert (again.fingerprint, again.moves, again.info) == (game.fingerprint, game.moves, game.info)


@pytest.mark.parametrize(
    ("record", "kept", "cause"),
    [
        ("(;GM[11]SZ[2];B[a1];W[b1];B[a2];W[b2])", 3, "the game is over"),
        ("(;GM[Havannah]SZ[4];W[a1];B[g1])", 1, "off the board"),
        ("(;GM[Havannah]SZ[4];W[a1];B[a2];W[swap])", 2, "only the first stone"),
    ],
)
def test_a_game_is_cut_at_a_move_that_cannot_be_played(read, record, kept, cause):
    (game,), _ = read(record)
    assert (len(game.moves), cause in game.cut) == (kept, True)
