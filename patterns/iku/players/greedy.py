"""`greedy`: a player that captures and escapes, and knows nothing else."""

from typing import Any

import numpy as np

from iku.analysis import NO_LIMIT, Analysis, Limit, Player
from iku.compiled.kernels import Record, kernel, new_record
from iku.records.game import Game
from iku.rules import go
from iku.rules.board import Board
from iku.rules.effects import EFFECTS, measure_effects
from iku.rules.moves import Colour

LIBERTY_WORTH = 0.01


class GreedyPlayer(Player):
    """A move scores the stones that it captures or takes out of atari, and a little for each liberty."""

    name = "greedy"
    probabilistic = False

    def analyse(self, board: Board, colour: Colour | None = None, *, limit: Limit = NO_LIMIT) -> Analysis:
        colour, scores = board.mover(colour), np.empty(board.size**2, np.float32)
        _score_position(board.state, int(colour), new_record(EFFECTS), scores)
        return Analysis.from_scores(scores, colour, probabilistic=False)

    def score_game(self, game: Game) -> np.ndarray:
        scores = np.empty((len(game.move_rows), game.size**2), np.float32)
        _score_game(game.board(0).state, game.move_rows, new_record(EFFECTS), scores)
        return scores


@kernel
def _score_position(state: Record, colour: int, effects: Record, scores: np.ndarray) -> None:
    measure_effects(state, colour, effects)
    for point in range(state.points):
        score = effects.captured[point] + effects.saved[point] + LIBERTY_WORTH * effects.liberties[point]
        scores[point] = score if effects.liberties[point] else -np.inf


@kernel
def _score_game(state: Record, moves: np.ndarray, effects: Record, scores: np.ndarray) -> None:
    for i in range(len(moves)):
        colour: Any = np.int64(moves[i, 0])
        _score_position(state, colour, effects, scores[i])
        go.play_assuming_legal(state, go.cell_of(state, moves[i, 1]), colour)
