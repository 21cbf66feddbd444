"""How soon `iku gtp` gives its first reply and its first move, with kernels cached.

python benchmarks/gtp_start.py
"""

import argparse
import statistics
import subprocess
import time

from harness import IKU, machine, measure, print_table


def seconds_until_replies(player: list[str], requests: list[str]) -> list[float]:
    """From the start of the process. Each request is sent once the one before it is answered."""
    started, times = time.perf_counter(), []
    pipe = subprocess.PIPE
    with subprocess.Popen([*IKU, "gtp", *player], stdin=pipe, stdout=pipe, text=True) as engine:
        assert engine.stdin and engine.stdout
        for request in requests:
            print(request, file=engine.stdin, flush=True)
            reply, _ = engine.stdout.readline(), engine.stdout.readline()
            assert reply.startswith("="), reply
            times.append(time.perf_counter() - started)
    return times


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("player", nargs="*", default=["pro"])
    parser.add_argument("--runs", type=int, default=9)
    arguments = parser.parse_args()
    measure(*IKU, "gtp", *arguments.player, "--setup")
    requests = ["name", "genmove b"]
    runs = [seconds_until_replies(arguments.player, requests) for _ in range(arguments.runs)]
    columns = zip(requests, zip(*runs, strict=True), strict=True)
    print(machine())
    print_table(
        ["Reply to", "Median seconds", "Longest"],
        [(f"`{request}`", f"{statistics.median(times):.2f}", f"{max(times):.2f}") for request, times in columns],
    )
