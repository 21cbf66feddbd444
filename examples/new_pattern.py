"""Add a pattern: do the jump and the knight's move tell more than 3x3? python new_pattern.py [GAMES]

The same words work on the command line: iku study map steps 0:1,1:1,0:2 mine.h5 allgames
"""

import sys
from itertools import islice

import iku

CONTACT, DIAGONAL, JUMP, KNIGHT = "0:1", "1:1", "0:2", "1:2"

games = list(islice(iku.read_games(sys.argv[1:] or "allgames"), 300))
held_out, studied = games[::6], [game for number, game in enumerate(games) if number % 6]
for steps in ([CONTACT, DIAGONAL], [CONTACT, DIAGONAL, JUMP], [CONTACT, DIAGONAL, KNIGHT]):
    pattern = f"steps {','.join(steps)}"
    print(f"{pattern}: {iku.MovePredictor('map', pattern=pattern).fit(studied).score(held_out):.1%}")
