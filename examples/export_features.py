"""Export features for another learner: python export_features.py [GAMES]

features.svm gets the move played and 15 other legal moves of each position, in the SVMlight format that XGBoost and
SVM-rank read. A position is a query, and each nested pattern round a move sets one hashed column.
"""

import sys
from itertools import islice

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.datasets import dump_svmlight_file

import iku

PATTERNS = ["3x3", "diamond 2 2 0 3", "diamond 3 3 0 0", "diamond 2 5 2 0"]
COLUMNS, RIVALS = 2**20, 15

rng, columns, labels, queries = np.random.default_rng(0), [], [], []
for game in islice(iku.read_games(sys.argv[1:] or "allgames"), 10):
    keys = np.stack([iku.pattern_keys(game, pattern) for pattern in PATTERNS], axis=-1)
    for position, (_, played) in zip(keys, game.moves, strict=True):
        if played != iku.PASS:
            rivals = rng.permutation(np.setdiff1d(position[:, 0].nonzero(), played))[:RIVALS]
            columns.append(position[[played, *rivals]] % COLUMNS + np.arange(len(PATTERNS), dtype=np.uint64) * COLUMNS)
            labels += [1] + [0] * len(rivals)
            queries += [len(columns)] * (1 + len(rivals))

ones = np.concatenate(columns).astype(np.int32).ravel()
features = csr_matrix((np.ones(len(ones)), ones, range(0, len(ones) + 1, len(PATTERNS))))
dump_svmlight_file(features, labels, "features.svm", query_id=queries)
print(f"features.svm: {len(columns):,} positions, {len(labels):,} rows")
