"""The compile cache, on a small copy of the package whose files can be edited."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from iku.compiled import kernels

HEADER = "from iku.compiled.kernels import inner, kernel\n"
MODULES = {
    "constants": "STEP = 1\n",
    "callee": HEADER + "from iku.constants import STEP\n@inner\ndef step(x):\n    return x + STEP\n",
    "caller": HEADER + "from iku import callee\n@kernel\ndef twice(x):\n    return callee.step(callee.step(x))\n",
    "bystander": HEADER + "@kernel\ndef negated(x):\n    return -x\n",
}
PROGRAM = """
import logging
logging.basicConfig(level="INFO")
from iku.bystander import negated
from iku.caller import twice
print(twice(10), negated(10), len(twice.stats.cache_hits), len(negated.stats.cache_hits))
"""


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "iku"
    (folder / "compiled").mkdir(parents=True)
    shutil.copy(kernels.__file__, folder / "compiled")
    for name, source in (MODULES | {"__init__": ""}).items():
        (folder / f"{name}.py").write_text(source)
    return folder


def run(package, cache):
    """The two results and whether each came from the cache; and whether the process said that it was compiling."""
    environment = os.environ | {"IKU_CACHE": str(cache), "PYTHONPATH": str(package.parent)}
    command = [sys.executable, "-B", "-c", PROGRAM]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return [int(word) for word in done.stdout.split()], done.stderr.count("compiling")


def test_an_edit_recompiles_what_depends_on_it_and_nothing_else(package, tmp_path):
    assert run(package, tmp_path) == ([12, -10, 0, 0], 1)
    assert run(package, tmp_path) == ([12, -10, 1, 1], 0)
    (package / "constants.py").write_text("STEP = 5\n")
    assert run(package, tmp_path) == ([20, -10, 0, 1], 1)


def test_kernels_run_where_no_cache_can_be_written(package, tmp_path):
    (tmp_path / "file").touch()
    assert run(package, tmp_path / "file") == ([12, -10, 0, 0], 1)


def test_only_long_unused_cache_folders_are_pruned(tmp_path):
    for name in ("old-0123456789abcdef", "new-0123456789abcdef", "old but not ours"):
        (tmp_path / name).mkdir()
        if name.startswith("old"):
            os.utime(tmp_path / name, (0, 0))
    kernels._prune(tmp_path)
    assert {path.name for path in Path(tmp_path).iterdir()} == {"new-0123456789abcdef", "old but not ours"}


@kernels.kernel
def element(values, index):
    return values[index]


@pytest.mark.skipif(os.environ.get("NUMBA_BOUNDSCHECK") != "1", reason="bounds checks were turned off")
def test_the_suite_runs_with_bounds_checks():
    with pytest.raises(IndexError):
        element(np.zeros(3), 3)


def test_a_copied_record_is_aligned_and_independent():
    record = kernels.new_record(np.dtype([("counts", "i2", 5), ("key", "u8")], align=True))
    record["counts"][:], record["key"] = range(5), 7
    copy = kernels.copy_record(record)
    record["counts"][:] = 0
    assert (copy["counts"].tolist(), copy["key"]) == ([0, 1, 2, 3, 4], 7)
    assert copy["counts"].ctypes.data % 64 == 0
