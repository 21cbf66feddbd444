"""Budget: how long one search may go on, and the rule that ends it early."""

import math
import threading
import time
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from iku.search.tree.growing import Tree

ROUNDS = 16
"""A search for a move looks about so often whether the move is decided."""


@dataclass(frozen=True, kw_only=True)
class Budget:
    playouts: int
    """At the root, with those of earlier searches."""
    seconds: float = math.inf
    stop: threading.Event | None = None
    started: float = field(default_factory=time.perf_counter)

    @property
    def seconds_left(self) -> float:
        return 0 if self._is_stopped() else self.started + self.seconds - time.perf_counter()

    def part(self, share: float) -> Self:
        return replace(self, playouts=math.ceil(share * self.playouts), seconds=share * self.seconds)

    def spend(self, tree: Tree) -> None:
        tree.grow(self.playouts, deadline=self.started + self.seconds, is_stopped=self._is_stopped)

    def spend_until_decided(self, tree: Tree) -> None:
        """Ends as soon as no move could overtake the most visited one."""
        before, began = tree.playouts, time.perf_counter()
        while True:
            step = min(tree.playouts + math.ceil(self.playouts / ROUNDS), self.playouts)
            seconds = min(self.seconds / ROUNDS, self.seconds_left)
            tree.grow(step, deadline=time.perf_counter() + seconds, is_stopped=self._is_stopped)
            done, left = tree.playouts, self.seconds_left
            if left <= 0 or np.count_nonzero(tree.searched) < 2:
                return
            to_come = self.playouts - done
            if done > before and math.isfinite(left):
                to_come = min(to_come, math.ceil(left * (done - before) / (time.perf_counter() - began)))
            second, first = np.sort(tree.visits)[-2:]
            if to_come <= 0 or first - second > to_come or tree.is_exhausted:
                return

    def _is_stopped(self) -> bool:
        return self.stop is not None and self.stop.is_set()
