"""Add a player: one that likes the centre more than a professional does. Run as a program, it is a GTP engine.

iku match engine "python new_player.py" pro-fast --size 9
iku stats -program "python new_player.py" game.sgf
"""

import numpy as np

import iku


class Cosmic(iku.Player):
    def __init__(self, bonus=0.5):
        super().__init__()
        self.model, self.bonus = iku.load("pro-fast"), bonus

    def analyse(self, board, colour=None, *, limit=None):
        usual = self.model.analyse(board, colour)
        rows, columns = np.indices((board.size, board.size))
        line = np.minimum.reduce([rows, columns, rows[::-1], columns[:, ::-1]]).ravel()
        scores = usual.by_point(usual.scores, -np.inf) + self.bonus * np.minimum(line, 5)
        return iku.Analysis.from_scores(scores, usual.colour)


if __name__ == "__main__":
    iku.serve_gtp(Cosmic())
