"""The public Python interface, and the examples of its manual."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import iku
from iku.records.sources import samples_folder

ROOT = Path(__file__).parent.parent
PUBLIC = """Analysis BLACK Board Colour Game IkuError IllegalMove MovePredictor PASS Player WHITE load pattern_keys
read_game read_games serve_gtp write_games"""


def test_the_public_names_are_these_and_all_documented():
    assert sorted(iku.__all__) == PUBLIC.split()
    manual = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert all(getattr(iku, name) is not None and f"`{name}" in manual for name in iku.__all__)
    assert not hasattr(iku, "Bored")


def test_importing_iku_loads_nothing_heavy():
    program = "import sys, iku; iku.BLACK, iku.IkuError; print(*{'numpy', 'numba', 'sklearn'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.split() == []


def test_the_version_is_the_packages():
    assert iku.__version__ == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]


def test_a_missing_model_is_named():
    with pytest.raises(iku.IkuError, match=r"nothing\.h5"):
        iku.load("nothing.h5")


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("game.sgf").write_bytes((samples_folder() / "tengen/1996-1.sgf").read_bytes())
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL):
        exec(example, names)
    assert names["probabilities"].shape == (19, 19)
    assert names["probabilities"].sum() == pytest.approx(1)
    assert names["search"].best_score_ > 0.03
