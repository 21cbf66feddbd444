import itertools
import os
import signal
import subprocess
import sys
from pathlib import Path

import mock_jobs
import pytest
from mock_engines import mock_command, wait_until, wait_until_dead
from mock_jobs import Ask, Draw

from iku.errors import IkuError
from iku.runner.running import run


def collect(job, data, **options):
    results = {}
    run(job, enumerate(data), results.__setitem__, **options)
    return results


def draws(results):
    return [(key, result[-1]) for key, result in results.items()]


def test_results_are_the_same_in_order_on_one_core_on_threads_and_on_processes():
    naps = [0.1, 0, 0.02, 0, 0, 0]
    alone, threads = collect(Draw(), naps, jobs=1), collect(Draw(threaded=True), naps, jobs=3)
    processes = collect(Draw(), [0.5, *naps[1:]], jobs=2)
    assert draws(alone) == draws(threads) == draws(processes)
    assert list(alone) == list(range(6))
    assert len({pid for pid, _, _ in processes.values()} - {os.getpid()}) == 2
    wait_until_dead([pid for pid, _, _ in processes.values()])


def test_every_task_and_every_seed_draws_differently():
    results = [result for seed in (1, 2) for result in collect(Draw(), [0] * 5, jobs=1, seed=seed).values()]
    assert len(set(results)) == 10


def test_a_resumed_run_does_only_what_is_missing_with_the_same_seeds():
    whole = draws(collect(Draw(), [0] * 5, jobs=1))
    assert draws(collect(Draw(), [0] * 5, jobs=1, done={0, 1, 3})) == [whole[2], whole[4]]


def test_endless_tasks_are_drawn_as_needed_until_told_to_stop():
    results, keys = {}, itertools.count()
    run(Draw(threaded=True), ((key, 0) for key in keys), results.__setitem__, jobs=2, until=lambda: len(results) == 7)
    assert list(results) == list(range(7))
    assert next(keys) < 30


@pytest.mark.parametrize("threaded", [True, False])
def test_a_task_s_error_is_raised_and_finished_results_are_kept(threaded):
    results = {}
    with pytest.raises(IkuError, match="a bad task"):
        run(Draw(threaded), enumerate([1.0, "raise", 0]), results.__setitem__, jobs=2)
    assert list(results) == [0, 2]


def test_a_worker_that_dies_is_named():
    with pytest.raises(IkuError, match=r"worker process died \(exit status 9\)"):
        collect(Draw(), ["die", 0], jobs=2)


def test_a_worker_s_prints_do_no_harm_and_its_warnings_arrive(caplog):
    assert len(collect(Draw(), ["talk", 0], jobs=2)) == 2
    assert "from afar" in caplog.text


def test_ctrl_c_waits_for_the_result_being_written_and_saves_those_that_are_ready():
    written = []

    def record(key, result):
        if key == 0:
            signal.raise_signal(signal.SIGINT)
        written.append(key)

    with pytest.raises(KeyboardInterrupt):
        run(Draw(threaded=True), enumerate([0.3, 5, 0]), record, jobs=3)
    assert written == [0, 2]


def test_each_worker_keeps_one_engine_which_ends_with_the_run(tmp_path):
    results = collect(Ask(mock_command("--pids", tmp_path / "pids")), [f"echo {i}" for i in range(40)], jobs=2)
    assert list(results.values()) == [str(i) for i in range(40)]
    pids = (tmp_path / "pids").read_text().split()
    assert len(pids) <= 2
    wait_until_dead(pids)


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("threaded", [True, False])
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_hung_engines_and_their_children_do_not_outlive_the_run(tmp_path, ending, threaded):
    pids, log = tmp_path / "pids", tmp_path / "log"
    command = mock_command("--pids", pids, "--log", log, "--helper", "--fail", "hang", "echo")
    script = f"""
import signal, mock_jobs, iku.runner.running
signal.signal(signal.SIGINT, signal.default_int_handler)
iku.runner.running.run(mock_jobs.Ask({command!r}, {threaded}), enumerate(["echo"] * 4), print, jobs=2)
"""
    folder = Path(mock_jobs.__file__).parent
    with subprocess.Popen([sys.executable, "-B", "-c", script], cwd=folder, stderr=subprocess.DEVNULL) as parent:
        wait_until(lambda: log.exists() and log.read_text().count("echo") == 2)
        parent.send_signal(getattr(signal, ending))
        parent.wait(10)
    assert len(pids.read_text().split()) == 4
    wait_until_dead(pids.read_text().split())


def test_too_many_jobs_are_refused():
    with pytest.raises(IkuError, match="--jobs 5000"):
        collect(Draw(), [0], jobs=5000)
