"""What happens past iku's limits, and at ten times the usual size below them. For Linux.

    python benchmarks/limits.py CORPUS refusals scaling

refusals   oversized input, under a cap of 4 GB on the address space
scaling    the CPU time and peak memory of each command that reads a collection, on N games and on ten times as many
"""

import gzip
import resource
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

import h5py
from harness import IKU, Corpus, corpus_parser, iku, print_table

ADDRESS_SPACE = 4 * 10**9


def write_oversized(folder: Path) -> dict[str, str]:
    """Returns the command line that meets each file, by what is wrong with it."""
    # A gzip file may be a row of members, which spares compressing 6 GB.
    members = gzip.compress(b"(;SZ[19]C["), gzip.compress(b"a" * 10**7) * 600, gzip.compress(b"];B[dd])")
    (folder / "comment.sgf.gz").write_bytes(b"".join(members))
    (folder / "brackets.sgf").write_text("(" * 5_000_000)
    (folder / "nested.sgf").write_text("(;" * 5_000_000 + ")" * 5_000_000)
    (folder / "long.sgf").write_text(f"(;SZ[19]{';B[];W[]' * 500_000})")
    (folder / "0.zip").write_text("(;B[dd])")
    for depth in range(1, 11):
        with zipfile.ZipFile(folder / f"{depth}.zip", "w") as archive:
            archive.write(folder / f"{depth - 1}.zip", "inner.zip" if depth > 1 else "game.sgf")
    with open(folder / "large.dat", "wb") as table:
        table.truncate(10**10)
    iku("study", "hash", "3x3", 1009, folder / "vast.h5", "allgames", "--games", 1)
    with h5py.File(folder / "vast.h5", "r+") as checkpoint:
        checkpoint.create_dataset("components/more", (10**14,), "f4", chunks=(1024,))
    return {
        "a 6 GB comment in a 6 MB `.gz`": "games comment.sgf.gz",
        "five million opening brackets": "games brackets.sgf",
        "five million nested variations": "games nested.sgf",
        "a game of a million moves": "games long.sgf",
        "zips within zips, ten deep": "games 10.zip",
        "a table of 10<sup>14</sup> slots": f"study hash nxn 2 {10**14} nofile allgames",
        "a checkpoint that declares 400 TB": "eval model vast.h5 allgames",
        "a result table of 10 GB": "stats -analyze large.dat",
    }


def refusals(corpus: Corpus, folder: Path) -> None:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))

    rows = []
    for name, line in write_oversized(folder).items():
        started = time.perf_counter()
        ended = subprocess.run([*IKU, *line.split()], cwd=folder, capture_output=True, text=True, preexec_fn=cap)
        lines = ended.stderr.splitlines()
        message = "".join(lines[-1:]).removeprefix("iku: ")
        rows.append((name, ended.returncode, f"{time.perf_counter() - started:.1f} s", len(lines), f"`{message}`"))
    print_table(("Input", "Exit status", "Time", "Lines", "Message"), rows)


def scaling(corpus: Corpus, folder: Path) -> None:
    train, rows = corpus.train(), []
    commands = {
        "games -o": (3000, ("games", *train, "-o", folder / "out.sgf", "--force")),
        "study hash": (3000, ("study", "hash", "diamond", 2, 5, 2, 0, 2000003, "nofile", *train, "--jobs", 1)),
        "eval pro-fast": (300, ("eval", "pro-fast", *train, "--jobs", 1)),
        "stats --player pro-fast": (300, ("stats", "--player", "pro-fast", *train, "-o", folder / "out.dat", "-force")),
    }
    for name, (games, words) in commands.items():
        _, start, usual, tenfold = (iku(*words, "--games", count) for count in (1, 1, games, 10 * games))
        times = [run.cpu_seconds - start.cpu_seconds for run in (usual, tenfold)]
        memory = f"{usual.peak_megabytes:.0f} MB, {tenfold.peak_megabytes:.0f} MB"
        rows.append(
            (f"`{name}`", f"{games:,}", f"{times[0]:.1f} s, {times[1]:.1f} s", f"{times[1] / times[0]:.1f}", memory)
        )
    print_table(("Command", "N", "CPU time, less start-up", "Ratio", "Peak memory"), rows)


if __name__ == "__main__":
    parser = corpus_parser(__doc__)
    parser.add_argument("parts", nargs="+", choices=("refusals", "scaling"), metavar="PART")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for part in arguments.parts:
            {"refusals": refusals, "scaling": scaling}[part](arguments.corpus, Path(temporary))
