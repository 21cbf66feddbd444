import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from mock_engines import mock_command

from iku import Board
from iku.experiments.blunder.curves import measured_curve, read_curve
from iku.experiments.blunder.job import BlunderGame, blunder_points
from iku.experiments.blunder.model import GameModel, fit_strength, simulate
from iku.experiments.blunder.settings import parse_moves
from iku.experiments.blunder.table import read_rows
from iku.outputs.importing import read_table
from iku.search.hex_solver.solving import Solver, mustplay
from iku.search.tree.player import TreePlayer
from iku.statistics.rates import rate_difference
from iku_cli.main import main

FIXTURE = Path(__file__).parent / "format-1.dat"
HEX = "mcts playouts=200 resign=0 memory=4 --game hex --size 4 --seed 1"
QUICK = "random --game hex --size 3 --positions 0"


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run(line):
        assert main(["blunder", "--jobs", "1", *shlex.split(line), "--json"]) == 0
        out, run.messages = capsys.readouterr()
        return json.loads(out)

    return run


def rows(name="blunders.dat"):
    return read_rows(read_table(name, titled="Move"))


def position(table, row, size=4):
    board = Board(size, kind="hex")
    for name in table[row.game, 0].moves[: row.move - 1]:
        board.play(board.to_move, name)
    return board


def test_each_row_replays_to_its_result_and_the_solvers_counts(run):
    result = run(f"{HEX} --games 12 --at 1-4,16")
    table = rows()
    assert len(table) == 12 * 6
    for row in (row for row in table.values() if row.move and row.result):
        board = position(table, row)
        winning = Solver(1).solve(board).winning
        assert (row.legal, row.winning, row.unknown) == (17 - row.move, len(winning), 0)
        assert row.usual_wins == (board.point(table[row.game, 0].moves[row.move - 1]) in winning)
        for name in row.moves:
            board.play(board.to_move, name)
        assert row.result == f"{board.winner.letter}+"
    first, second, *_, last = result["points"]
    assert (first["colour"], first["won_positions"], first["winning_moves"]) == ("B", 1, 0.25)
    assert first["cost"] == pytest.approx(first["usual_rate"] - first["blunder_rate"]) and first["cost"] > 0.3
    assert second["colour"] == "W" and second["usual_rate"] == pytest.approx(1 - result["black_rate"])
    assert (last["games"], last["ended"], last["cost"], last["intervals"]["cost"]) == (0, 12, None, None)
    assert "Moves that win" in Path("blunders.html").read_text("utf-8")


def first_move(*games):
    """Each game is its result without the blunder and with it, and the solver's winning and unknown moves of ten."""
    table = {}
    for game, (without, blundered, winning, unknown) in enumerate(games):
        table[game, 0] = BlunderGame(game=game, move=0, result=without)
        solved = {"legal": 10, "winning": winning, "unknown": unknown, "usual_wins": None if unknown else bool(winning)}
        table[game, 1] = BlunderGame(game=game, move=1, result=blundered, **solved)
    return measured_curve({}, table).points[0]


def test_the_cost_if_won_leaves_out_the_lost_positions():
    point = first_move(*[("B+", "W+", 2, 0)] * 3, ("B+", "B+", 6, 0), *[("W+", "W+", 0, 0)] * 4)
    assert (point.cost.value, point.cost_if_won.value, point.winning_moves.value) == (3 / 8, 3 / 4, pytest.approx(0.3))


def test_a_won_position_counts_as_won_before_all_its_moves_are_solved():
    point = first_move(("B+", "B+", 9, 0), ("B+", "W+", 1, 5), *[("W+", "W+", 0, 0)] * 8)
    assert (point.solved, point.won_positions.value, point.cost_if_won.value) == (9, 0.2, 0.5)
    assert np.isnan([point.winning_moves.value, point.chose_winner.value]).all()


def test_the_interval_of_won_positions_allows_for_the_undecided_ones():
    value, low, high = first_move(*[("B+", "W+", 0, 0)] * 900, *[("B+", "W+", 0, 3)] * 100).won_positions
    assert (value, low) == (0, 0) and 0.1 < high < 0.13


def test_the_solvers_figures_wait_until_most_winners_are_known():
    point = first_move(*[("B+", "W+", 1, 0)] * 3, *[("W+", "W+", 0, 4)] * 2)
    assert np.isnan([point.won_positions.value, point.cost_if_won.value]).all()


def test_a_run_resumed_or_shared_out_equals_one_run(run):
    run(f"{QUICK} --seed 3 --games 6 --at 1-4 -o whole --jobs 2")
    run(f"{QUICK} --seed 3 --games 3 --at 2-3 -o parts")
    Path("parts.dat").write_bytes(Path("parts.dat").read_bytes()[:-3])
    assert run(f"{QUICK} --games 6 --at 1-4 -o parts.dat")["seed"] == 3
    assert rows("parts.dat") == rows("whole.dat")


def test_reasonable_blunders_in_hex_stay_inside_the_mustplay_region(run):
    run(f"{HEX} --games 10 --at 2-5 --blunder reasonable --positions 0")
    table, narrowed = rows(), 0
    for row in (row for row in table.values() if row.move and row.result):
        board = position(table, row)
        region = mustplay(board)
        assert not len(region) or board.point(row.moves[0]) in region
        narrowed += 0 < len(region) < row.legal
    assert narrowed >= 5


def test_reasonable_blunders_in_go_fill_no_eye():
    board = Board.from_diagram("""
        . X . .
        X X . .
        . . . O
        . . O .
    """)
    anywhere, reasonable = (set(map(board.name, blunder_points(board, reasonable=r))) for r in (False, True))
    assert anywhere - reasonable == {"A4"} and "D1" not in anywhere and len(reasonable) == 9


def test_a_predictor_draws_blunders_from_its_probabilities(run):
    run("random --size 9 --games 12 --at 1 --blunder reasonable --predictor pro-fast --seed 1")
    blunders = [row.moves[0] for row in rows().values() if row.move]
    assert len(set(blunders)) > 1 and not any(name[0] in "AJ" or name[1] in "19" for name in blunders)


@pytest.mark.parametrize(("options", "budgets"), [("", [20, None]), ("--ponder 3", [None, 600])])
def test_haste_changes_the_budget_of_one_move_or_of_its_reply(run, monkeypatch, options, budgets):
    seen, choose = {}, TreePlayer.choose

    def spy(self, board, colour=None, *, limit):
        seen[len(board.move_rows) + 1] = limit.playouts
        return choose(self, board, colour, limit=limit)

    monkeypatch.setattr(TreePlayer, "choose", spy)
    run(f"{HEX} --games 1 --at 3 --blunder hurried --positions 0 {options}")
    assert [seen[move] for move in range(2, 6)] == [None, *budgets, None]


def test_an_engine_is_told_of_the_blunder_and_of_its_time(run):
    engine = shlex.quote(mock_command("--log", "log"))
    result = run(f"engine {engine} --size 5 --games 4 --at 3 --blunder hurried --seconds 20 --seed 1")
    times = [line for line in Path("log").read_text().splitlines() if line.startswith("time_settings")]
    assert set(times) == {"time_settings 0 20 1", "time_settings 0 2 1"}
    assert result["points"][0]["games"] == 4 and "only 1 of the 4 games differ" in run.messages


def test_an_engines_faults_are_left_out_and_many_end_the_run(run, capsys):
    engine = shlex.quote(mock_command("--fail", "refuse", "genmove", "--once", "failed"))
    result = run(f"engine {engine} --size 5 --games 2 --at 7 --seed 1")
    assert (result["faults"], result["games"]) == (1, 1) and "does not count" in run.messages
    assert main(["blunder", "engine", mock_command("--moves", "Z99"), "--jobs", "1", "-o", "broken"]) == 2
    assert "failed in 10 games in a row" in capsys.readouterr().err


def test_other_work_is_refused_and_left_alone(run, capsys):
    run(f"{QUICK} --games 2 --at 1")
    Path("mine.html").write_text("<p>mine</p>")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for line, cause in [
        (f"{QUICK} --blunder reasonable", "its Blunder is 'random'"),
        (f"{QUICK} -o mine", "mine.html holds other work"),
        ("simulate -o blunders", "holds other work"),
        ("simulate --over blunders.dat -o blunders --force", "is one of the inputs"),
    ]:
        assert main(["blunder", *line.split()]) == 2
        assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_run_that_played_nothing_does_not_bar_the_next(run):
    assert main(["blunder", "mcts", "playouts=0", "--game", "hex", "--jobs", "1"]) == 2
    assert run(f"{QUICK} --games 2 --at 1")["games"] == 2


def test_the_summary_ends_with_the_games(capsys):
    assert main(["blunder", *f"{QUICK} --games 2 --at 1,2,10-12 --jobs 1".split()]) == 0
    caption, _, *lines = capsys.readouterr().out.splitlines()
    assert caption.endswith("No game reached move 10.")
    assert [line.split()[0] for line in lines] == ["1", "2"]


def test_a_table_of_format_1_is_read_however_it_was_saved():
    text = FIXTURE.read_text("utf-8")
    Path("saved.csv").write_text(text.replace("\t", ";"), "utf-16", newline="\r\n")
    for curve in map(read_curve, (FIXTURE, Path("saved.csv"))):
        first, second = curve.points
        assert (curve.games, curve.black_rate.value, curve.mean_length, curve.faults) == (2, 0.5, 5.5, 1)
        assert (first.games, first.cost.value, first.winning_moves.value) == (2, 0.5, pytest.approx(5 / 9))
        assert (second.games, second.ended) == (0, 1)


def test_a_players_name_stays_text_on_the_page(run):
    Path("odd.dat").write_text(FIXTURE.read_text("utf-8").replace("Player: random", "Player: <script>$x_{$"))
    assert run("simulate --over odd.dat --games 50")["length"] == 6
    page = Path("model.html").read_text("utf-8")
    assert "&lt;script&gt;$x_{$" in page and "<script" not in page and "The game model" in page


def test_the_intervals_cover_the_true_cost():
    rng = np.random.default_rng(1)
    usual = rng.random((2000, 30)) < 0.6
    blundered = rng.random((2000, 30)) < np.where(usual, 0.4, 0.15)
    intervals = list(map(rate_difference, usual.astype(float), blundered.astype(float)))
    assert 0.93 < np.mean([low <= 0.3 <= high for _, low, high in intervals]) < 0.98


def test_in_the_model_a_blunder_costs_what_skill_would_have_gained():
    curve = simulate(GameModel(), 4000, [1, 5, 11, 31], 0)
    assert [point.cost.value for point in curve.points] == pytest.approx([0, 0.11, 0.34, 0.31], abs=0.04)
    assert abs(simulate(GameModel(strength=0), 4000, [38], 0).points[0].cost.value) < 0.04
    assert simulate(GameModel(strength=-0.8), 4000, [40], 0).points[0].cost.value < -0.05


def test_the_fit_finds_the_strength_behind_a_curve():
    curve = simulate(GameModel(length=12, strength=0.6), 10_000, range(1, 13), 5)
    assert fit_strength(GameModel(length=12), curve, 0) == pytest.approx(0.6, abs=0.11)


def test_ranges_of_moves():
    assert parse_moves("9, 1-7:3 2..3,9") == [1, 2, 3, 4, 7, 9]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "name a player"),
        ("curses", "must be a program"),
        ("pro --game hex", "only Go"),
        ("mcts --game havannah", "invalid choice"),
        ("mcts --game hex --komi 3", "belongs to Go"),
        ("mcts --at 5-1", "no range of moves"),
        ("mcts --hurry 0.5", "belong to --blunder hurried"),
        ("mcts --blunder hurried", "playouts=N or --seconds S"),
        ("mcts playouts=9 --blunder hurried --hurry 2", "up to 1"),
        ("pro --blunder hurried", "no budget"),
        ("engine gnugo --blunder hurried --seconds 5", "whole seconds"),
        ("mcts --predictor pro", "add --blunder reasonable"),
        ("mcts --game hex --size 13 --blunder reasonable", "up to 11x11"),
        ("mcts --positions 5", "Hex up to 7x7"),
        ("mcts --games 100000", "lower --games"),
        ("mcts --length 9", "belongs to `iku blunder simulate`"),
        ("simulate --size 9", "belongs to `iku blunder PLAYER`"),
        ("simulate --strength 2", "from -1 to 1"),
        ("simulate --at 50", "have 40 moves"),
        ("simulate --length 2000", "lower --games or --length"),
        ("simulate --over missing.dat", "No such file"),
    ],
)
def test_mistakes_get_one_line_and_write_nothing(capsys, line, cause):
    assert main(["blunder", *line.split()]) == 2
    err = capsys.readouterr().err
    assert cause in err and err.count("\n") == 1 and not list(Path().iterdir())
