"""`meta`: a committee whose members' scores are summed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from iku.analysis import NO_LIMIT, Analysis, Limit, Player
from iku.records.game import Game
from iku.rules.board import Board
from iku.rules.moves import Colour


class MetaPlayer(Player):
    """It owns its members, and plays at the highest of their temperatures unless given its own."""

    name = "meta"

    def __init__(self, members: Sequence[Player]) -> None:
        self.members = tuple(members)
        self.probabilistic = any(member.probabilistic for member in members)
        self.temperature = max(member.temperature for member in members)
        super().__init__()

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        for member in self.members:
            member.reseed(int(self.rng.integers(2**63)))

    def analyse(self, board: Board, colour: Colour | None = None, *, limit: Limit = NO_LIMIT) -> Analysis:
        share = replace(limit, seconds=limit.seconds and limit.seconds / len(self.members))
        opinions = [member.analyse(board, colour, limit=share) for member in self.members]
        scores = np.sum([opinion.by_point(opinion.scores, -np.inf) for opinion in opinions], axis=0)

        def reasons(point: int) -> list[str]:
            return list(dict.fromkeys(reason for opinion in opinions for reason in opinion.reasons(point)))

        summed = Analysis.from_scores(scores, board.mover(colour), probabilistic=self.probabilistic, board=board)
        return replace(summed, reasons=reasons)

    def score_game(self, game: Game) -> np.ndarray:
        return np.sum([member.score_game(game) for member in self.members], axis=0)

    def close(self) -> None:
        for member in self.members:
            member.close()
