"""Recognising a game that has been seen before, under any symmetry, and even where its two records differ a little."""

import numpy as np

from iku.records.game import Game, least_hash

# Copies of a game differ in where they stop, in a misplaced stone, or in the order of an exchange. Some stretch of
# moves escapes a slip, and the stones of a stretch are compared in any order.
_STRETCHES = ((0, 60), (0, 100), (40, 90), (60, 100))


def near_keys(game: Game) -> list[int]:
    """Numbers of which two records of one game share at least one, as a rule. A short game has only its fingerprint."""
    setup, codes = len(game.setup_rows), game.symmetric_codes(np.vstack([game.setup_rows, game.move_rows[:100]]))
    ends = [(setup + start if start else 0, setup + end) for start, end in _STRETCHES if end <= len(game.move_rows)]
    stretches = (np.sort(codes[:, start:end]) for start, end in ends)
    return [least_hash(f"{game.kind} {game.size}", stones) for stones in stretches] or [game.fingerprint]


class Seen:
    """A set of games. With `near`, it also holds their near-duplicates."""

    def __init__(self, *, near: bool) -> None:
        self._near, self._keys = near, set[int]()

    def add(self, game: Game) -> bool:
        """Returns whether the game was new."""
        keys = self._keys_of(game)
        new = self._keys.isdisjoint(keys)
        self._keys.update(keys)
        return new

    def __contains__(self, game: Game) -> bool:
        return bool(self._keys) and not self._keys.isdisjoint(self._keys_of(game))

    def _keys_of(self, game: Game) -> list[int]:
        return near_keys(game) if self._near else [game.fingerprint]
