"""Train and cross-validate a model, then save it for the command line: python cross_validate.py [GAMES]"""

import sys
from itertools import islice

from sklearn.model_selection import cross_val_score

import iku

games = list(islice(iku.read_games(sys.argv[1:] or "allgames"), 90))
predictor = iku.MovePredictor("linear")
# A sample is a whole game, so no fold shares a game with another.
scores = cross_val_score(predictor, games, cv=3)
print(f"top-1: {scores.mean():.1%}, give or take {scores.std():.1%}")
predictor.fit(games).save("mine.h5")
print("try: iku play curses model mine.h5")
