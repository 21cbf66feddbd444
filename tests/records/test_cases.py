"""Small records with the quirks of real ones. expected.json gives what `iku games FILE --moves` prints for each."""

import json
import re
from pathlib import Path

import pytest

from iku_cli.main import main

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())


def test_every_case_has_an_expectation():
    assert {path.name for path in CASES.iterdir()} == {*EXPECTED, "expected.json"}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_case_gives_what_is_expected(name, capsys):
    status = main(["games", str(CASES / name), "--moves", "--json"])
    out, err = capsys.readouterr()
    if "refuse" in EXPECTED[name]:
        assert (status, out, len(err.splitlines())) == (2, "", 1)
        assert name in err
        assert set(re.findall(r"\w+", EXPECTED[name]["refuse"])) - {"record"} <= set(re.findall(r"\w+", err))
    else:
        assert (status, json.loads(out)) == (0, {"skipped": 0} | EXPECTED[name])
