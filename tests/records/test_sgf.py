import contextlib
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_games import random_game
from sgfmill import sgf as oracle
from sgfmill import sgf_moves

from iku.errors import IkuError
from iku.records import sgf, sgf_syntax, text
from iku.rules.moves import BLACK, PASS, WHITE

GOOD = "(;GM[1]SZ[9];B[cc];W[gg])"


def annotated(game, rng):
    """The game as sgfmill writes it, with comments, clocks and variations."""
    record = oracle.Sgf_game(game.size)
    for colour, point in game.moves:
        row, column = divmod(point, game.size)
        parent, node = record.get_last_node(), record.extend_main_sequence()
        node.set_move(colour.letter.lower(), None if point == PASS else (game.size - 1 - row, column))
        if rng.random() < 0.2:
            node.set(f"{colour.letter}L", rng.random() * 100)
        if rng.random() < 0.1:
            node.set("C", "".join(rng.choices(["(;", ")", "]", "\\", ";B[aa]", "(;GM[1]", "\n", " ", "碁"], k=6)))
        if rng.random() < 0.1:
            parent.new_child().set_move("b", (0, 0))
    return record.serialise(wrap=rng.choice([None, 20, 79]))


@pytest.mark.parametrize("block_bytes", [7, 100, 65536])
def test_annotated_collections_read_as_sgfmill_reads_each_game(read, monkeypatch, block_bytes):
    monkeypatch.setattr(text, "BLOCK_BYTES", block_bytes)
    rng = random.Random(block_bytes)
    records = [annotated(random_game(seed, rng.choice([5, 19, 21, 25]), 60), rng) for seed in range(15)]
    games, tally = read(b"".join(records))
    assert not tally.causes
    for game, record in zip(games, records, strict=True):
        _, plays = sgf_moves.get_setup_and_moves(oracle.Sgf_game.from_bytes(record))
        points = [(game.size - 1 - place[0]) * game.size + place[1] if place else PASS for _, place in plays]
        assert [(colour.letter.lower(), point) for colour, point in game.moves] == [
            (colour, point) for (colour, _), point in zip(plays, points, strict=True)
        ]


@pytest.mark.parametrize(
    ("record", "wanted"),
    [
        ("(;sz[9];b[cc];w[gg])", "B C7, W G3"),
        ("(;SZ[9:9];B[cc];W[ ];B[pass];W[TT];B[resign])", "B C7, W pass, B pass, W pass"),
        ("(;SZ[21];B[tt];W[])", "B U2, W pass"),
        ("(;FF[4];SZ[9];B[cc])", "B C7"),
        ("(;SZ[9]SZ[9]AB[]AW[tt];B[cc]C[so [5k]: hi :] there];W[gg])", "B C7, W G3"),
        ("(SZ[9];B[cc](;W[gg])(;W[aa]))", "B C7, W G3"),
        ("(;SZ[9](;PB[a];B[cc])(;PB[b];B[aa]))", "B C7"),
        ("(;-) enjoy (see fig[1])\n(;SZ[9];B[cc]C[\nB 1 A1\n])", "B C7"),
        ("(;SZ[9];B[cc]BL[9.5]OB[3]\r\n;W[gg]WL[-1];WL[3]B[dd])", "B C7, W G3, B D6"),
        ("(;CA[UTF-16]SZ[9];B[cc])", "B C7"),
        ("(;CA[ISO-2022-KR]SZ[9];B[cc])", "B C7"),
        ("(;CA[x-user-defined]SZ[9];B[cc])", "B C7"),
        ("(;GM[11];B[c2];W[swap];W[d4])", "B c2, W swap-sides, W d4"),
        ("(;GM[11];B[c2];W[swap];B[c2];W[forfeit])", "B c2, W swap-pieces, B c2, W resign"),
        ("(;GM[11]AP[HexGui:0.9];B[c2];W[swap-pieces];W[b3])", "B c2, W swap-sides, W b3"),
        ("(;EV[hex.ch.1]SO[littlegolem.net];W[aa];B[cb])", "B a1, W c2"),
    ],
)
def test_quirks_are_read(moves, record, wanted):
    assert moves(record) == [wanted]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ("(;SZ[9];B[cc];W[jj];B[dd])", "off the board"),
        ("(;SZ[9];B[cc];W[c3];B[dd])", "unreadable"),
        ("(;SZ[9];B[cc];W[dd]B[ee])", "several moves"),
        ("(;GM[11];B[c2];W[c2])", "occupied"),
        ("(;GM[11];B[c2];W[l1])", "off the board"),
    ],
)
def test_a_game_is_cut_at_a_bad_move(read, record, cause):
    (game,), tally = read(record)
    assert (len(game.moves), tally.cut) == (1, 1)
    assert cause in game.cut


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ("(;GM[1];B[aa];W[bb]\n", "closing bracket"),
        ("(;GM[1];B[aa];W[b", "closing bracket"),
        ("(;GM[1]SZ[26];B[aa])", "size 26"),
        ("(;GM[1]SZ[9]AB[zz];W[aa])", "set-up stone"),
        ("(;GM[1]AB[aa]AW[ab][ba])", "no liberty"),
        ("(;GM[1]HA[12];W[aa])", "no fixed handicap"),
        ("(;GM[1];B[zz])", "off the board"),
        ("(;GM[1];?B[aa])", "not SGF"),
        ("(;GM[Havannah]SZ[11];W[a1])", "3 to 10, as Havannah needs"),
        ("(;GM[1];B[aa]C[no end;W[bb];B[cc])", "swallows"),
        pytest.param("(;GM[1]" + ";B[]" * 10_001 + ")", "10,000 moves", id="long"),
        pytest.param("(;GM[1]" + ";N[]" * 250_000 + ")", "500,000 nodes", id="many nodes"),
    ],
)
def test_a_bad_game_is_skipped_and_its_neighbours_kept(read, record, cause):
    games, tally = read(GOOD + record + GOOD)
    assert [game.source[-2:] for game in games] == ["#1", "#3"]
    ((found, source),) = tally.first_sources.items()
    assert cause in found
    assert source.endswith("#2")


def test_games_after_an_unclosed_one_are_found_by_their_players(moves):
    assert moves("(;PB[a];B[aa]\n(;PB[b];B[bb])\n(;PB[c];B[cc])") == ["B B18", "B C17"]


def test_each_game_of_a_collection_has_its_own_encoding(read):
    names = {"Shift_JIS": "可能", "GBK": "沒有", "UTF-8": "이창호", "Big5": "許功", "ISO-8859-1": "Müller"}
    games, _ = read(b"\n".join(f"(;CA[{ca}]PB[{name}];B[aa];W[bb])".encode(ca) for ca, name in names.items()))
    assert [(game.info["PB"], len(game.moves)) for game in games] == [(name, 2) for name in names.values()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_outweighs_ca_throughout_a_long_file(read, encoding):
    games, _ = read(f"\ufeff(;CA[GBK]PB[碁]C[{'碁 ' * 50_000}]PW[碁];B[aa])".encode(encoding))
    assert games[0].info == {"PB": "碁", "PW": "碁"}


def test_a_move_lost_to_the_wrong_encoding_is_noticed(read):
    with pytest.raises(IkuError, match="encoding"):
        read("(;CA[UTF-8];B[pd]C[可能];W[dd];B[qp])".encode("shift_jis"))


@pytest.mark.parametrize(
    ("written", "komi"),
    [
        ("6.5", 6.5),
        ("6,5", 6.5),
        ("-2", -2),
        ("0", 0),
        ("750", 7.5),
        ("50", 0.5),
        ("375", 7.5),
        ("3.75", 7.5),
        ("", None),
    ],
)
def test_komi_is_in_points(read, written, komi):
    assert read(f"(;KM[{written}];B[aa])")[0][0].komi == komi


def test_set_up_nodes_add_up_and_say_who_is_to_move(read):
    (game,), _ = read("(;SZ[5]AB[bb:aa];AE[aa]AW[ab]PL[2])")
    assert game.setup_rows.tolist() == [[BLACK, 1], [BLACK, 6], [WHITE, 5]]
    assert game.board().to_move == WHITE


def test_guessed_handicap_stones_are_reported(read):
    _, tally = read("(;HA[3];W[aa])")
    assert "handicap stones are not recorded" in "".join(tally.causes)


def test_deep_nesting_is_read_up_to_the_limit(read):
    assert len(read("(;" + "(;B[]" * 3000 + ")" * 3001)[0][0].moves) == 3000
    with pytest.raises(IkuError, match="nested more than 20,000"):
        read("(;" * 100_000)
    with pytest.raises(IkuError, match="nested more than 20,000"):
        read("(" * 100_000 + ";B[aa]" + ")" * 100_000)


@given(
    st.lists(
        st.sampled_from([*"();[]\\ \n:é", "B", "W", "AB", "aa", "[bb]", ";B[cc]", "GM[11]", "HA[2]", sgf_syntax.RUN])
    )
)
def test_any_text_gives_games_or_named_faults(pieces):
    for line in sgf_syntax.main_lines(["(;", *pieces, ")"]):
        if isinstance(line, str):
            with contextlib.suppress(IkuError):
                game = sgf.parse_game(line)
                assert sgf.parse_game(sgf.format_game(game).strip()[1:-1]).fingerprint == game.fingerprint
