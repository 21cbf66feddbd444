import json
import subprocess
import sys

import numpy as np
import pytest

import iku
from iku.errors import IkuError
from iku_cli import play
from iku_cli.grammar import COMMANDS, command_parser, parse_line
from iku_cli.main import main
from iku_cli.output import print_json


def test_help_and_a_gtp_greeting_need_no_numpy():
    script = "import sys, iku_cli.main, iku_cli.gtp; iku_cli.main.main(['--help']); sys.exit('numpy' in sys.modules)"
    shown = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert all(f"\n  {command} " in shown for command in COMMANDS)


@pytest.mark.parametrize("line", ["help play", "play --help", "play curses -h", "play help"])
def test_a_command_explains_itself(line, capsys):
    assert main(line.split()) == 0
    assert capsys.readouterr().out.startswith("usage: iku play")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_commands_help_has_an_example_of_it(command):
    assert f" {command} " in command_parser(command).format_help().partition("examples:")[2]


def test_the_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"iku {iku.__version__}\n"


def test_modifiers_hold_for_every_command_wherever_they_stand():
    line = "evalfile out.sgf study map 3x3 --quiet nofile abort allgames play greedy nolearn random postscriptdir ps"
    first, second = parse_line(line.split())
    for arguments in (first, second):
        assert (arguments.nolearn, arguments.evalfile, arguments.postscriptdir) == (True, "out.sgf", "ps")
    assert (first.words, first.quiet) == (["map", "3x3", "nofile", "allgames"], True)
    assert (second.words, second.quiet) == (["greedy", "random"], False)


def test_an_options_value_is_never_a_keyword():
    (arguments,) = parse_line(["games", "allgames", "-o", "stats"])
    assert arguments.output == "stats"


def test_commands_run_from_left_to_right(capsys):
    line = "play greedy random --size 3 --json play random greedy --size 4 --json"
    assert main(line.split()) == 0
    assert [json.loads(text)["size"] for text in capsys.readouterr().out.splitlines()] == [3, 4]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("stduy", "did you mean study"),
        ("nolearn", "no command"),
        ("--json play greedy greedy", "--json must follow its command"),
        ("evalfile study greedy allgames", "followed by a path"),
        ("evalfile out.sgf play greedy greedy", "needs a study or an eval"),
        ("play greedy greedy --size 26", "from 2 to 25"),
        ("play greedy greedy --komi 6,5", "not a number"),
        ("play greedy greedy --siz 9", "unrecognized"),
        ("play greedy greedy play", "required"),
    ],
)
def test_a_mistake_is_one_line_and_nothing_runs(line, cause, capsys):
    assert main(line.split()) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


def test_a_folder_named_like_a_command_gets_a_hint(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "games").mkdir()
    assert main(["eval", "greedy", "games"]) == 2
    assert "./games" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (KeyboardInterrupt(), 130, "interrupted"),
        (PermissionError(13, "Permission denied", "a\nb\x1b"), 2, "a b : Permission denied"),
        (MemoryError(), 2, "out of memory."),
    ],
)
def test_failures_become_a_line_and_a_status(error, status, message, monkeypatch, capsys):
    def fail(arguments):
        raise error

    monkeypatch.setattr(play, "run", fail)
    assert main(["play", "greedy", "greedy"]) == status
    assert capsys.readouterr().err == f"iku: {message}\n"


def test_abort_gives_the_traceback():
    with pytest.raises(IkuError, match="two players"):
        main(["abort", "play", "greedy"])


def test_json_is_strict(capsys):
    print_json({"rates": np.array([0.5, np.nan]), "games": np.int64(3), "nested": [{"low": float("-inf")}]})
    assert capsys.readouterr().out == '{"rates": [0.5, null], "games": 3, "nested": [{"low": null}]}\n'
