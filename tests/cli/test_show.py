from pathlib import Path
from xml.etree import ElementTree

import pytest
from mock_analyst import analyst_command
from PIL import Image

from iku_cli.main import main


@pytest.fixture(autouse=True)
def records(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("go.sgf").write_text("(;SZ[5];B[aa];W[ee];B[ab];W[ed])")
    Path("hex.sgf").write_text("(;GM[11]SZ[3];B[b2];W[a1];B[b1];W[a2];B[b3])")


def show(*words):
    """The texts of the picture."""
    assert main(["show", *words, "-o", "out.svg", "--quiet"]) == 0
    return [text.text for text in ElementTree.parse("out.svg").findall(".//{*}text")]


def test_a_player_is_picked_to_suit_the_style_and_the_game():
    assert {"pro", "Black to play move 3", "last, E1", "played, A4"} <= set(
        show("go.sgf", "--style", "heat", "--move", "3")
    )
    assert {"mcts, 80 playouts", "Black to play move 5", "Visits"} <= set(show("go.sgf", "--playouts", "80"))
    assert "mcts, 80 playouts" in show("hex.sgf", "--style", "heat", "--move", "2", "--player", "mcts playouts=80")


def test_kbest_shows_a_search_at_doubling_budgets_and_a_seed_repeats_it():
    texts = show("go.sgf", "--style", "kbest", "--playouts", "160")
    assert [text for text in texts if text and text.endswith(" playouts")][:4] == [
        f"{n} playouts" for n in (80, 40, 20, 10)
    ]
    assert show("go.sgf", "--style", "kbest", "--playouts", "160") == texts


@pytest.mark.parametrize(("dialect", "style"), [("kata-analyze", "territory"), ("lz-analyze", "numbers")])
def test_an_outside_engine_is_drawn_under_its_own_name(dialect, style):
    engine = f'engine "{analyst_command(dialect, "<b>&Leela")}"'
    assert "<b>&Leela, 32 visits" in show("go.sgf", "--style", style, "--player", engine, "--playouts", "32")


def test_png_and_pdf():
    for name in ("out.PNG", "out.pdf"):
        assert main(["show", "go.sgf", "--player", "greedy", "--palette", "colorblind", "-o", name]) == 0
    image = Image.open("out.PNG").convert("RGBA")
    assert image.width > 1000 and image.getextrema()[3] == (255, 255) and len(image.getcolors(10**6)) > 100
    assert Path("out.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("name", ["out.svg", "out.png", "out.pdf"])
def test_it_replaces_its_own_picture_but_no_other_file(name, capsys):
    line = ["show", "go.sgf", "--player", "greedy", "-o", name]
    Path(name).write_text("my thesis")
    assert main(line) == 2
    assert "--force" in capsys.readouterr().err and Path(name).read_text() == "my thesis"
    assert main([*line, "--force"]) == 0
    first = Path(name).read_bytes()
    assert main([*line, "--move", "2"]) == 0
    assert Path(name).read_bytes() != first


def test_a_finished_game_of_hex_is_drawn_without_candidates(capsys):
    assert "Black has won" in show("hex.sgf")
    assert "the game is over" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("go.sgf --move 6 -o out.svg", "--move can be 1 to 5"),
        ("go.sgf -o out.jpg", ".svg, .png, .pdf"),
        ("go.sgf -o missing/out.svg", "no folder missing"),
        ("go.sgf --style pies --player greedy -o out.svg", "needs visits and win rates"),
        ("go.sgf --player curses -o out.svg", "gives no analysis"),
        ("hex.sgf --style territory -o out.svg", "Hex has no territory"),
        ("hex.sgf --player pro -o out.svg", "knows only Go"),
    ],
)
def test_mistakes(line, cause, capsys):
    assert main(["show", *line.split()]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message and not list(Path().glob("out*"))
