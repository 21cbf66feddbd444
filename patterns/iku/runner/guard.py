"""Kills a process and its descendants. As a script, it does so when its standard input closes.

That input is a pipe from iku, which closes however iku ends, even by a signal that cannot be caught.
"""

import os
import sys


def kill_family(leader: int) -> None:
    """Kill a process that leads its own group, and all in that group."""
    if sys.platform == "win32":
        import subprocess

        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True, check=False)
    else:
        import contextlib
        import signal

        # macOS answers with PermissionError when only zombies are left.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


if __name__ == "__main__":
    sys.stdin.buffer.read()
    kill_family(int(sys.argv[1]))
