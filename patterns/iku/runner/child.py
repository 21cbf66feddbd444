"""Child: a process that talks through pipes and cannot outlive iku."""

import contextlib
import subprocess
import sys
import threading
from collections.abc import Sequence
from typing import IO, Any, cast

from iku.runner import guard

# In a group of its own, a child does not take the terminal's Ctrl-C for a crash, and can be killed with its family.
if sys.platform == "win32":
    _OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _OWN_GROUP: dict[str, Any] = {"start_new_session": True}


class Child:
    """A program started without a shell. Raises OSError if it cannot start."""

    def __init__(self, words: Sequence[str], *, stderr: int | None = None) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=stderr, **_OWN_GROUP)
        self.input, self.output = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        self._lock, self._killed = threading.Lock(), False
        watch = [sys.executable, "-I", "-S", guard.__file__, str(self.process.pid)]
        try:
            self._guard = subprocess.Popen(watch, stdin=pipe, stdout=subprocess.DEVNULL, **_OWN_GROUP)
        except BaseException:
            guard.kill_family(self.process.pid)
            raise

    def kill(self) -> None:
        """End the program and all that it started. Any thread may call this, and it frees one that waits on a pipe."""
        with self._lock:
            if not self._killed:
                guard.kill_family(self.process.pid)
                self._guard.kill()
                self._guard.communicate()
                self.process.wait()
                self._killed = True

    def close(self, *, grace_seconds: float = 0.0) -> None:
        """Close the pipes and kill the program. Give it time to leave by itself only if no thread waits for it."""
        try:
            if grace_seconds:
                with contextlib.suppress(OSError):
                    self.input.close()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self.process.wait(grace_seconds)
        finally:
            self.kill()
            for pipe in (self.input, self.output):
                with contextlib.suppress(OSError):
                    pipe.close()

    def ending(self) -> str:
        """How the program ended, in words."""
        status = self.process.returncode
        return f"signal {-status}" if status and status < 0 else f"exit status {status}"
