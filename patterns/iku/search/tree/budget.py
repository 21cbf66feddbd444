"""Budget: how long one search may go on, and the rule that ends it early."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from iku.search.tree.growing import Tree

ROUNDS = 16
"""A search for a move looks about so often whether the move is decided."""
WATCH_SECONDS = 0.1


@dataclass(frozen=True, kw_only=True)
class Budget:
    playouts: int
    """At the root, with those of earlier searches."""
    seconds: float = math.inf
    stop: threading.Event | None = None
    watch: Callable[[Tree], None] | None = None
    """Is shown the tree at least every WATCH_SECONDS, while no thread searches."""
    started: float = field(default_factory=time.perf_counter)

    @property
    def seconds_left(self) -> float:
        return 0 if self._is_stopped() else self.started + self.seconds - time.perf_counter()

    def part(self, share: float) -> Self:
        return replace(self, playouts=math.ceil(share * self.playouts), seconds=share * self.seconds)

    def spend(self, tree: Tree) -> None:
        self._grow(tree, self.playouts, self.started + self.seconds)

    def spend_until_decided(self, tree: Tree) -> None:
        """Ends as soon as no move could overtake the most visited one."""
        before, began = tree.playouts, time.perf_counter()
        while True:
            step = min(tree.playouts + math.ceil(self.playouts / ROUNDS), self.playouts)
            seconds = min(self.seconds / ROUNDS, self.seconds_left)
            self._grow(tree, step, time.perf_counter() + seconds)
            done, left = tree.playouts, self.seconds_left
            if left <= 0 or np.count_nonzero(tree.searched) < 2:
                return
            to_come = self.playouts - done
            if done > before and math.isfinite(left):
                to_come = min(to_come, math.ceil(left * (done - before) / (time.perf_counter() - began)))
            second, first = np.sort(tree.visits)[-2:]
            if to_come <= 0 or first - second > to_come or tree.is_exhausted:
                return

    def _grow(self, tree: Tree, playouts: int, deadline: float) -> None:
        while True:
            pause = min(deadline, time.perf_counter() + WATCH_SECONDS) if self.watch else deadline
            tree.grow(playouts, deadline=pause, is_stopped=self._is_stopped)
            goes_on = pause < deadline and time.perf_counter() >= pause
            if self.watch:
                self.watch(tree)
            if not goes_on:
                return

    def _is_stopped(self) -> bool:
        return self.stop is not None and self.stop.is_set()
