import sys
from types import SimpleNamespace

import pytest

from iku_cli import progress
from iku_cli.progress import Progress


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress, "time", clock)
    return clock


@pytest.mark.parametrize("quiet", [False, True])
def test_without_a_terminal_lines_are_occasional_and_resumed_work_sets_no_pace(quiet, clock, capsys):
    with Progress("Studying", unit="games", total=1100, quiet=quiet) as shown:
        for clock.now in range(10):
            shown.update(1000 + clock.now, note="error 0.1")
    lines = [f"Studying: 1,00{n} of 1,100 games, error 0.1, 0:01:{40 - n} left\n" for n in (2, 4, 8)]
    assert capsys.readouterr() == ("", "" if quiet else "".join(lines))


def test_a_terminal_gets_a_bar_and_redirected_results_stay_apart(clock, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with Progress("[b]ook") as shown:
        shown.update(1, total=4)
        print("result")
    out, err = capsys.readouterr()
    assert out == "result\n"
    assert "[b]ook" in err
    assert "25%" in err
    assert "━" in err


def test_a_rounding_error_sets_no_pace(clock, capsys):
    with Progress("Scoring", total=1) as shown:
        shown.update(0.3)
        clock.now = 5
        shown.update(0.1 + 0.2)
    assert capsys.readouterr().err == "Scoring: 30%, 0:00:05 so far\n"
