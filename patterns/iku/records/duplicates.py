"""Recognising a game that has been seen before, under any symmetry, and even where its two records differ a little."""

import numpy as np

from iku.records.game import Game, least_hash

# Copies of a game differ in where they stop, in a misplaced stone, or in the order of an exchange. A slip in the
# opening leaves the second stretch equal; a change of order leaves the same stones.
_SAME_MOVES = (40, 90)
_SAME_STONES = (60, 100)


def near_keys(game: Game) -> list[int]:
    """Numbers of which two records of one game share at least one, as a rule. A short game has only its fingerprint."""
    moves, codes = len(game.move_rows), game.symmetric_codes(np.vstack([game.setup_rows, game.move_rows[:100]]))
    setup, board = len(game.setup_rows), f"{game.kind} {game.size}"
    keys = [least_hash(f"{board} stones", np.sort(codes[:, : setup + end])) for end in _SAME_STONES if moves >= end]
    start, end = _SAME_MOVES
    if moves >= end:
        keys.append(least_hash(f"{board} moves", codes[:, setup + start : setup + end]))
    return keys or [game.fingerprint]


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
