"""Runs a method block by block. After each, the checkpoint is replaced and the table beside it gains a row."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from iku.errors import IkuError
from iku.experiments.urgency.balance import Balance
from iku.experiments.urgency.measures import duel, entropy
from iku.experiments.urgency.method import Method
from iku.experiments.urgency.q_learning import QLearning
from iku.experiments.urgency.relative import Relative
from iku.experiments.urgency.settings import DEFAULTS
from iku.experiments.urgency.spsa import Spsa
from iku.models.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from iku.models.policies import load_policy
from iku.models.urgency.model import PlayoutPlayer
from iku.outputs.claims import Claim, holds_data
from iku.outputs.resuming import ResumableTable, choose_seed
from iku.playouts.manual import CAPTURE, ESCAPE, manual_policy
from iku.playouts.policy import Policy, zero_policy
from iku.records.game import Game
from iku.runner.jobs import Job, RunContext, derive_seed
from iku.runner.running import interrupts_held, run
from iku.statistics.means import clustered_mean

TITLES = ("Block", "Games", "Zero", "ZeroMargin", "Manual", "ManualMargin", "Entropy", "UniformEntropy", "Error")
"""A row holds the mean leads over `zero` and `manual` with their 95% margins, and the bits in a move."""
TEST_PAIRS, ENTROPY_GAMES = 100, 20
_LOG = "log"
_METHODS: dict[str, type[Method]] = {
    "q": QLearning,
    "population": QLearning,
    "relative": Relative,
    "pruning": Relative,
    "spsa": Spsa,
}


@dataclass(frozen=True)
class _Calls(Job[Callable[[int], Any], Any]):
    @property
    def threaded(self) -> bool:
        return True

    def start(self, context: RunContext) -> Callable[[Callable[[int], Any], int], Any]:
        return lambda call, seed: call(seed)


class Learning:
    """An existing checkpoint is resumed, or refused if it was made another way."""

    def __init__(
        self,
        claim: Claim,
        method: str,
        file: Path,
        settings: Mapping[str, Any],
        *,
        records: Sequence[Game] = (),
        seed: int | None = None,
    ) -> None:
        """Settings that are not given, and the seed, are those of the run being resumed, or else the defaults."""
        self.file, self.table_file = file, file.with_suffix(".dat")
        self._studied = {game.fingerprint for game in records}
        claim.resumed(file)
        self._table = ResumableTable(claim, self.table_file, TITLES)
        asked = {"method": method, "records": _digest(records), **settings} | ({} if seed is None else {"seed": seed})
        if holds_data(file) and not claim.force:
            self._resume(asked, records)
        else:
            self._begin(asked | {"seed": choose_seed(seed, [])}, records)
        self._table.expect({key.title(): value for key, value in self.settings.items()})
        self._table.rewrite(self.rows)

    @property
    def blocks(self) -> int:
        """How many are done. Row 0 describes the start."""
        return max(len(self.rows) - 1, 0)

    @property
    def latest(self) -> dict[str, float]:
        """The last row, by title."""
        return dict(zip(TITLES, self.rows[-1], strict=True))

    def learn(
        self,
        blocks: int,
        *,
        jobs: int | None = None,
        cluster: str | None = None,
        watch: Callable[[], None] = lambda: None,
    ) -> None:
        """Go on until so many blocks are done. The result is the same on any `jobs`, however often it is resumed."""
        while (block := len(self.rows)) <= blocks:
            rng = np.random.default_rng(derive_seed(self.settings["seed"], block))

            def perform(calls: Iterable[Callable[[int], Any]], rng: np.random.Generator = rng) -> list[Any]:
                results: dict[int, Any] = {}
                seed = int(rng.integers(2**31))
                run(_Calls(), enumerate(calls), results.__setitem__, seed=seed, jobs=jobs, cluster=cluster)
                return list(results.values())

            error = self.method.learn(block - 1, perform, rng) if block else None
            policy, size = self.method.policy, self.settings["size"]
            duels = [partial(duel, policy, opponent, size, TEST_PAIRS) for opponent in (zero_policy(), manual_policy())]
            *leads, bits = perform([*duels, partial(entropy, policy, size, ENTROPY_GAMES)])
            means = [clustered_mean(games.sum(axis=0), np.full(TEST_PAIRS, 2)) for games in leads]
            figures = [
                *(x for mean in means for x in (mean.mean, mean.margin)),
                *bits,
                np.nan if error is None else error,
            ]
            with interrupts_held():
                self.rows.append([block, block * self.settings["games"], *np.round(figures, 4).tolist()])
                self._save()
            watch()

    def _begin(self, asked: Mapping[str, Any], records: Sequence[Game]) -> None:
        self.settings: dict[str, Any] = DEFAULTS[asked["method"]] | dict(asked)
        start = load_policy(self.settings["start"])
        # Only `zero` itself lacks the capture-escape term.
        start = start if start.capture or start.escape else replace(start, capture=CAPTURE, escape=ESCAPE)
        self.method = _make(start, self.settings, records)
        self.rows: list[list[float]] = []

    def _resume(self, asked: Mapping[str, Any], records: Sequence[Game]) -> None:
        checkpoint, way_out = read_checkpoint(self.file), "name a new file, or replace it with --force"
        player = checkpoint.learner
        if not isinstance(player, PlayoutPlayer) or not checkpoint.history:
            raise IkuError(f"{self.file} holds a {player.kind} model: start --from it, and name a new file")
        self.settings = checkpoint.history[-1]
        for key, wanted in asked.items():
            if self.settings.get(key) != wanted:
                raise IkuError(f"{self.file} was learned with {key} {self.settings.get(key)}, not {wanted}: {way_out}")
        self.method, memory = _make(player.policy, self.settings, records), dict(player.memory)
        self.rows = memory.pop(_LOG, np.zeros((0, len(TITLES)))).tolist()
        if _shapes(memory) != _shapes(self.method.memory):
            raise IkuError(f"{self.file} lacks what its method needs to go on: start --from it, and name a new file")
        self.method.memory = memory

    def _save(self) -> None:
        player = PlayoutPlayer(self.method.policy, self.method.memory | {_LOG: np.array(self.rows)})
        write_checkpoint(self.file, Checkpoint(player, [self.settings], self._studied), compress=True)
        self._table.append(self.rows[-1:])


def is_released_plot(path: Path) -> bool:
    """Whether the first release of iku drew it. Later ones name iku as their creator."""
    with path.open("rb") as file:
        head = file.read(2**20)
    return b"<!-- Entropy of a move -->" in head and b"<dc:title>iku<" not in head


def _make(start: Policy, settings: Mapping[str, Any], records: Sequence[Game]) -> Method:
    if settings["method"] == "balance":
        return Balance(start, settings, records)
    return _METHODS[settings["method"]](start, settings)


def _shapes(memory: Mapping[str, np.ndarray]) -> dict[str, Any]:
    return {name: (array.shape, array.dtype) for name, array in memory.items()}


def _digest(records: Sequence[Game]) -> str:
    fingerprints = np.array([game.fingerprint for game in records], "<u8")
    return f"{len(records)} games, {hashlib.sha256(fingerprints.tobytes()).hexdigest()[:12]}" if records else "none"
