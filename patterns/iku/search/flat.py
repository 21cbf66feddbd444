"""`mc`: Monte-Carlo Go without a tree. A move is worth the mean score of the random games that it stands for."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from iku.errors import IkuError
from iku.player import NO_LIMIT, Analysis, Limit, Player
from iku.playouts.policy import Policy, policy_record
from iku.playouts.state import move_weights, new_state
from iku.rules.board import Board
from iku.rules.moves import PASS, Colour
from iku.rules.repetition import repeating
from iku.runner.pools import core_count
from iku.search.leads import lead_terms
from iku.search.sampling import GAMES, HALF_WINS, LEADS, SQUARES, Sampler, Sums, mover_offset

PLAIN, AMAF, PRUNING = METHODS = ("plain", "amaf", "pruning")
MAX_THREADS = 1024
PRUNING_GAMES, PRUNING_ROUND, PRECISE_POINTS = 100, 20, 0.2
"""Pruning starts at so many games a move, looks again after so many more, and ends at this standard error."""
PRUNING_GROWTH = 0.03
"""In a long search it waits for this share more instead, as a look costs as much as twenty playouts."""


class MonteCarloPlayer(Player):
    """Its scores are leads in points. The same seed gives the same analysis on any number of threads."""

    name = "mc"
    probabilistic = False

    def __init__(
        self,
        policy: Policy,
        *,
        method: str = AMAF,
        playouts: int = 10_000,
        prior: Player | None = None,
        candidates: int = 7,
        errors: float = 1.0,
        threads: int | None = None,
    ) -> None:
        """It owns `prior`, and tries only its best `candidates`. Pruning allows a mean so many standard `errors`."""
        if method not in METHODS:
            raise IkuError(f"{method!r} is no method of mc: use {', '.join(METHODS)}")
        if playouts < 1 or candidates < 1 or (threads is not None and not 1 <= threads <= MAX_THREADS):
            raise IkuError(f"mc needs at least 1 playout and 1 candidate, and 1 to {MAX_THREADS:,} threads")
        self.method, self.playouts, self.prior = method, playouts, prior
        self.candidates, self.errors = candidates, errors
        self.sampler = Sampler(policy_record(policy), threads or core_count())
        super().__init__()

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        if self.prior:
            self.prior.reseed(int(self.rng.integers(2**63)))

    def analyse(self, board: Board, colour: Colour | None = None, *, limit: Limit = NO_LIMIT) -> Analysis:
        """Moves that fill an own eye or break superko are not tried, and those that no playout met are left out."""
        deadline = time.perf_counter() + (np.inf if limit.seconds is None else limit.seconds)
        colour = board.mover(colour)
        root = new_state(board, self.sampler.policy, colour)
        points = self._candidates(board, colour, move_weights(root) > 0)
        if not len(points):
            return Analysis(size=board.size, colour=colour, points=points, scores=np.zeros(0, np.float32))
        seed, budget, alive = int(self.rng.integers(2**62)), limit.playouts or self.playouts, points
        batch, terms = self.sampler.batch(board.size), lead_terms(board)
        sums, done, review = Sums.none(board.size), 0, PRUNING_GAMES * len(points) if self.method == PRUNING else budget
        while done < budget:
            turns = np.arange(done, min(done + batch, budget, review)) % len(alive)
            sums = sums.plus(self.sampler.sample(root, alive[turns], terms=terms, seed=seed + done))
            done += len(turns)
            if done == review < budget:
                alive, is_precise = survivors(alive, sums.begun, self.errors)
                review += max(PRUNING_ROUND, int(PRUNING_GROWTH * sums.begun[GAMES, alive[0]])) * len(alive)
                if len(alive) == 1 or is_precise:
                    break
            if time.perf_counter() >= deadline or (limit.stop and limit.stop.is_set()):
                break
        analysis = self._report(board.size, colour, mover_offset(terms, colour), points, alive, sums)
        return replace(analysis, position=board.snapshot())

    def choose(self, board: Board, colour: Colour | None = None, *, limit: Limit = NO_LIMIT) -> int:
        point = super().choose(board, colour, limit=limit)
        # A few candidates may all be useless while another move is not.
        return self.prior.choose(board, colour) if point == PASS and self.prior else point

    def close(self) -> None:
        self.sampler.close()
        if self.prior:
            self.prior.close()

    def _candidates(self, board: Board, colour: Colour, sensible: np.ndarray) -> np.ndarray:
        ranked = self.prior.analyse(board, colour).points if self.prior else self.rng.permutation(len(sensible))
        points = ranked[(ranked >= 0) & sensible[ranked]]
        return points[~repeating(board, colour, points, by_rules=True)][: self.candidates if self.prior else None]

    def _report(
        self, size: int, colour: Colour, offset: float, points: np.ndarray, alive: np.ndarray, sums: Sums
    ) -> Analysis:
        table, playouts = sums.as_first if self.method == AMAF else sums.begun, int(sums.begun[GAMES].sum())
        points = points[table[GAMES, points] > 0]
        visits = table[GAMES, points]
        means = table[LEADS, points] / visits - offset
        values = amaf_values(sums, points) - offset if self.method == AMAF else means
        # A pruned move stays behind the survivors, even if their means have since fallen below its own.
        kept = np.isin(points, alive)
        scores = np.where(kept, values, np.minimum(values, values[kept].min() - 0.01)).astype(np.float32)
        arrays = {"points": points, "scores": scores, "visits": visits, "mean_scores": means}
        arrays["win_rates"] = table[HALF_WINS, points] / visits / 2
        order = np.argsort(-scores, kind="stable")
        ranked: dict[str, Any] = {name: values[order] for name, values in arrays.items()}

        def reasons(point: int) -> list[str]:
            places = np.flatnonzero(points == point)
            return [f"{means[i]:+.1f} points on average, in {visits[i]:,} random games" for i in places]

        whole: dict[str, Any] = {"playouts": playouts, "ownership": sums.ownership / playouts, "reasons": reasons}
        return Analysis(size=size, colour=colour, **ranked, **whole)


def amaf_values(sums: Sums, points: np.ndarray) -> np.ndarray:
    """The mean lead of a move's playouts pooled with all of them, or a move that few met would come first by luck."""
    games, leads = (sums.as_first[row, points] + sums.begun[row].sum() for row in (GAMES, LEADS))
    return leads / games


def survivors(points: np.ndarray, begun: np.ndarray, errors: float) -> tuple[np.ndarray, bool]:
    """The moves that no other is clearly better than, and whether their means are all precise."""
    games = begun[GAMES, points]
    means = begun[LEADS, points] / games
    error = np.sqrt(np.maximum(begun[SQUARES, points] / games - means**2, 0) / games)
    kept = means + errors * error >= (means - errors * error).max()
    return points[kept], bool((error[kept] < PRECISE_POINTS).all())
