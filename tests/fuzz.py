"""Fuzz one parser with atheris (`pip install atheris`; Linux and macOS). A failing input is saved where it runs.

python tests/fuzz.py sgf|ishi|hex|tables|gtp|hex-gtp|grammar [-max_total_time=60] [other flags of libFuzzer]
"""

import importlib
import os
import re
import sys
import tempfile
from pathlib import Path

import atheris

os.environ["NUMBA_BOUNDSCHECK"] = "1"
SOURCE = Path(__file__).parent.parent / "patterns"


def modules_with_kernels():
    """Numba cannot compile instrumented code."""
    files = (file for file in SOURCE.rglob("*.py") if re.search(rb"iku\.compiled|numba", file.read_bytes()))
    return [".".join(file.relative_to(SOURCE).with_suffix("").parts) for file in files]


if __name__ == "__main__":
    with atheris.instrument_imports(include=["iku", "iku_cli", "sgfmill"], exclude=modules_with_kernels()):
        from fuzz_targets import TARGETS, seeds_of

        for command in sys.modules["iku_cli.grammar"].COMMANDS:
            importlib.import_module(f"iku_cli.{command}")
    name, *flags = sys.argv[1:]
    corpus = Path(tempfile.mkdtemp(prefix="iku-fuzz-"))
    for number, seed in enumerate(seeds_of(name)):
        TARGETS[name](seed)
        (corpus / str(number)).write_bytes(seed)
    atheris.Setup([sys.argv[0], "-max_len=1500", "-timeout=60", *flags, str(corpus)], TARGETS[name])
    atheris.Fuzz()
