import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from random_games import random_game

from iku.errors import IkuError
from iku.experiments.urgency.balance import finished_games, gradient
from iku.experiments.urgency.learning import Learning
from iku.experiments.urgency.measures import duel, entropy
from iku.experiments.urgency.q_learning import tally_results
from iku.experiments.urgency.relative import pull_pairs, valued_moves
from iku.experiments.urgency.spsa import Spsa, search_duel, traits
from iku.models.checkpoint import read_checkpoint
from iku.models.policies import load_policy
from iku.outputs.claims import Claim
from iku.outputs.importing import read_table
from iku.playouts.manual import manual_policy
from iku.playouts.policy import zero_policy
from iku.records.collection import read_games

SMALL = {
    "q": {"size": 5, "games": 600},
    "population": {"size": 5, "games": 50, "learners": 3},
    "relative": {"size": 5, "games": 2, "playouts": 100},
    "pruning": {"size": 5, "games": 2, "playouts": 600, "candidates": 4},
    "balance": {"size": 5, "games": 2},
    "spsa": {"size": 5, "games": 4, "playouts": 20},
}


def learn(method, file, blocks, jobs=1, **settings):
    with Claim() as claim:
        learning = Learning(claim, method, file, SMALL[method] | settings, seed=1)
        learning.learn(blocks, jobs=jobs)
    return learning


@pytest.mark.parametrize("method", SMALL)
def test_a_resumed_run_on_two_threads_equals_a_whole_one(method, tmp_path):
    whole, parts = tmp_path / "whole.h5", tmp_path / "parts.h5"
    learn(method, whole, 2)
    first = learn(method, parts, 1, jobs=2).method.policy
    parts.with_suffix(".dat").unlink()
    learn(method, parts, 2, jobs=2)
    assert (load_policy(whole).logs == load_policy(parts).logs).all()
    assert (first.logs != load_policy(parts).logs).any()
    tables = (re.sub("# Date: .*", "", file.with_suffix(".dat").read_text()) for file in (whole, parts))
    assert next(tables) == next(tables)
    assert read_table(parts.with_suffix(".dat"), titled="Block").column("Block") == ["0", "1", "2"]


def test_other_work_is_refused_and_left_alone(tmp_path):
    learn("q", tmp_path / "a.h5", 1)
    before = (tmp_path / "a.h5").read_bytes()
    with pytest.raises(IkuError, match=r"learned with k 2\.0, not 3"):
        learn("q", tmp_path / "a.h5", 2, k=3)
    with pytest.raises(IkuError, match="with method q, not relative"):
        learn("relative", tmp_path / "a.h5", 2)
    (tmp_path / "b.dat").write_text("my notes")
    with pytest.raises(IkuError, match=r"b\.dat"):
        learn("q", tmp_path / "b.h5", 1)
    assert ((tmp_path / "a.h5").read_bytes(), (tmp_path / "b.dat").read_text()) == (before, "my notes")


def test_a_run_stored_in_format_1_goes_on(tmp_path):
    stored = Path(__file__).parents[2] / "models/fixtures/format-1-urgency.h5"
    before = read_checkpoint(stored).learner
    with Claim() as claim:
        learning = Learning(claim, "q", Path(shutil.copy(stored, tmp_path)), {})
        learning.learn(2, jobs=1)
    np.testing.assert_equal(np.array(learning.rows)[:-1], before.memory["log"])
    assert 0.5 < np.corrcoef(learning.method.policy.logs, before.policy.logs)[0, 1] < 1


def test_q_learning_drifts_towards_determinism(tmp_path):
    rows = np.array(learn("q", tmp_path / "q.h5", 8, size=7, games=1000).rows)
    assert rows[-1, 6] < rows[0, 6] - 0.3


def test_each_play_counts_for_its_own_players_result():
    results, plays = tally_results(zero_policy(), 5, -100, 200, seed=1)
    assert (tally_results(zero_policy(), 5, 100, 200, seed=1) == [-results, plays]).all()
    assert 0 < results.sum() < plays.sum() / 10


def test_a_pull_shrinks_the_miss_by_both_steps():
    logs, updates = np.array([0.0, 5.0, 1.0]), np.array([3, 0, 15])
    assert pull_pairs(logs, updates, np.array([0, 2]), np.array([2.0, 0.0])) == (1, 9.0)
    assert logs[0] - logs[2] - 2 == pytest.approx(-3 * (1 - 0.5 / 2 - 0.5 / 4))
    assert (logs[1], updates.tolist()) == (5, [4, 0, 16])


def test_the_published_player_values_only_the_moves_that_it_selects():
    every, selected = (valued_moves(zero_policy(), 5, 0.5, 600, 1, candidates=count) for count in (None, 4))
    assert [max(len(values) for _, values in positions) for positions in (every, selected)] == [25, 4]


def test_a_duel_gives_the_first_policys_lead_with_either_colour():
    assert (duel(manual_policy(), zero_policy(), 9, 100, 1).mean(axis=1) > 20).all()


def test_entropy_runs_from_uniform_to_nearly_none():
    own, uniform = entropy(zero_policy(), 7, 5, 1)
    assert own == pytest.approx(uniform)
    assert entropy(replace(load_policy(), temperature=0.4), 7, 5, 1)[0] < 0.7 * uniform


def test_a_step_along_the_balance_gradient_reduces_the_error():
    games, start = finished_games(read_games("allgames"))[:25], replace(zero_policy(), capture=3, escape=3)
    slopes, _ = gradient(start, games, 8, seed=1)
    steps = np.tanh(slopes[:-2] / slopes[:-2].std())
    better, worse = (gradient(replace(start, logs=sign * steps), games, 8, seed=2)[1] for sign in (1, -1))
    assert better < 0.97 * worse


def test_a_search_duel_gives_the_first_policys_lead():
    backward = replace(zero_policy(), logs=-manual_policy().logs, temperature=0)
    assert np.mean([search_duel(manual_policy(), backward, 7, 200, seed) for seed in range(12)]) > 5


def test_spsa_climbs_the_trait_that_wins_and_no_other():
    def perform(contests):
        return [2 * contest.args[-1][-2] for contest in contests]

    method = Spsa(manual_policy(), {"size": 9, "games": 4000, "playouts": 1, "rate": 1})
    method.learn(0, perform, np.random.default_rng(1))
    assert np.linalg.matrix_rank(traits()) == len(traits())
    assert method.policy.capture / manual_policy().capture == pytest.approx(np.exp(traits()[-2, -2]))
    assert np.abs(method.policy.logs - manual_policy().logs).mean() < 0.1


def test_only_counted_games_are_targets():
    games = [random_game(1, RE=result) for result in ("B+2.5", "W+R", "")]
    assert finished_games(games) == games[:1]
    with pytest.raises(IkuError, match="none of the records was played to a count"):
        finished_games(games[1:])
