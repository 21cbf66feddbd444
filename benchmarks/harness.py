"""What the benchmarks share: the corpus's files, measuring a command, and printing a table."""

import argparse
import contextlib
import io
import itertools
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

IKU = (sys.executable, "-m", "iku_cli")
IMAGES = Path(__file__).parent.parent / "docs" / "images"


@dataclass(frozen=True)
class Corpus:
    """A folder that holds train-1.sgf.gz to train-6.sgf.gz, valid.sgf and test.sgf."""

    folder: Path

    def train(self, files: int = 6) -> list[Path]:
        return [self.folder / f"train-{number}.sgf.gz" for number in range(1, files + 1)]

    @property
    def valid(self) -> Path:
        return self.folder / "valid.sgf"

    @property
    def test(self) -> Path:
        return self.folder / "test.sgf"


def corpus_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser whose first argument, `corpus`, is a Corpus."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=lambda folder: Corpus(Path(folder)), help=Corpus.__doc__)
    return parser


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    """By the clock, start-up included."""
    cpu_seconds: float
    peak_megabytes: float

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def measure(*command: object, folder: str | None = None) -> Run:
    """Run a command to its end, on Linux or macOS. If it fails, so does the benchmark."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        with subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors, cwd=folder) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()}")
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Run(output.read(), seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def iku(*words: object) -> Run:
    """Measure one `iku ... --json`."""
    return measure(*IKU, *words, "--json", "--quiet")


def iku_here(*words: object) -> Any:
    """The result of one `iku ... --json` that runs in this process, and shows its progress."""
    from iku_cli.main import main

    with contextlib.redirect_stdout(io.StringIO()) as output:
        status = main([*map(str, words), "--json"])
    if status:
        sys.exit(status)
    return json.loads(output.getvalue())


def machine() -> str:
    return f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"


def print_table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, for the pages in docs/figures."""
    for row in itertools.chain((titles, ["---"] * len(titles)), rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print(flush=True)
