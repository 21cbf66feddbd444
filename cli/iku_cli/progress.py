"""Progress on standard error: a bar with the time left on a terminal, and occasional plain lines elsewhere."""

import sys
import time
from datetime import timedelta
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import rich.progress

FIRST_LINE_SECONDS, LONGEST_SILENCE_SECONDS = 2.0, 30.0
LEAST_SHARE = 1e-6
"""Less of the work than this sets no pace."""


class Progress:
    """A context manager. Hand its `update` to the library, which may call it as often as it likes."""

    def __init__(self, label: str, *, unit: str = "", total: float | None = None, quiet: bool = False) -> None:
        """Without a `unit`, such as "games", only the share done is shown."""
        self._label, self._unit, self._total, self._quiet = label, unit, total, quiet
        self._bar = _new_bar() if not quiet and sys.stderr.isatty() else None
        self._started = time.monotonic()
        self._next_line = self._started + FIRST_LINE_SECONDS
        self._first_update: tuple[float, float] | None = None

    def __enter__(self) -> Self:
        if self._bar:
            self._task = self._bar.add_task(self._label, total=self._total, status="")
            self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar:
            self._bar.stop()

    def update(self, done: float, total: float | None = None, note: str = "") -> None:
        """`done` counts from the start, resumed work included. A `total` replaces the one known so far."""
        now, self._total = time.monotonic(), total or self._total
        self._first_update = self._first_update or (now, done)
        if self._bar:
            self._bar.update(self._task, completed=done, total=self._total, status=self._status(done, note))
        elif not self._quiet and now >= self._next_line:
            self._next_line = now + min(now - self._started, LONGEST_SILENCE_SECONDS)
            print(f"{self._label}: {self._status(done, note)}", file=sys.stderr, flush=True)

    def _status(self, done: float, note: str) -> str:
        if self._unit:
            amount = f"{done:,.0f}{f' of {self._total:,.0f}' if self._total else ''} {self._unit}"
        else:
            amount = f"{done / self._total:.0%}" if self._total else ""
        return ", ".join(part for part in (amount, note, self._time(done)) if part)

    def _time(self, done: float) -> str:
        """The pace is taken from the first update on, which leaves out compilation and resumed work."""
        assert self._first_update
        now, (since, done_then) = time.monotonic(), self._first_update
        if self._total and done_then + self._total * LEAST_SHARE < done <= self._total:
            return f"{timedelta(seconds=round((now - since) * (self._total - done) / (done - done_then)))} left"
        return f"{timedelta(seconds=round(now - self._started))} so far"


def _new_bar() -> "rich.progress.Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    label, status = (TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[status]}"))
    # Redirected results would land on standard error, so only those bound for a terminal go above the bar.
    return Progress(
        label,
        BarColumn(bar_width=20),
        status,
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),
    )
