"""Dealing a collection into parts, such as train and test, so that nothing leaks from one part to another."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from iku.errors import IkuError
from iku.records.duplicates import near_keys
from iku.records.facts import name_words
from iku.records.game import Game
from iku.records.selection import player_of
from iku.rules.moves import Colour

LEFT_OUT = -1
_ADJUSTMENTS = 200


def split(games: Iterable[Game], shares: Sequence[float], *, by_player: bool = False, seed: int = 0) -> np.ndarray:
    """The part of each game, by its index in `shares`. Duplicates and near-duplicates never land in different parts.

    With `by_player` no player does either, and a game between players of different parts is LEFT_OUT.
    Raises IkuError if a part would be empty.
    """
    groups, players = _survey(games)
    rng, wanted = np.random.default_rng(seed), np.array(shares, float) / sum(shares)
    parts = _by_player(groups, players, wanted, rng) if by_player else _by_game(groups, wanted, rng)
    if len(set(parts.tolist()) - {LEFT_OUT}) < len(shares):
        cause = "players" if by_player else "distinct games"
        raise IkuError(f"a part would be empty: these {len(parts):,} games hold too few {cause} for that split")
    return parts


def _survey(games: Iterable[Game]) -> tuple[np.ndarray, np.ndarray]:
    """For each game, a number that it shares with its near-duplicates, and the numbers of its two players."""
    first_games: dict[int, int] = {}
    numbers: dict[Hashable, int] = {}
    copies, players = [], []
    for index, game in enumerate(games):
        copies += [(index, other) for other in {first_games.setdefault(key, index) for key in near_keys(game)}]
        # A player without a name is taken to play this game alone.
        names = (name_words(player_of(game, colour)) or (index, colour) for colour in Colour)
        players.append([numbers.setdefault(name, len(numbers)) for name in names])
    return _components(np.array(copies)), np.array(players)


def _components(links: np.ndarray) -> np.ndarray:
    from scipy.sparse import coo_array, csgraph  # An audit that splits nothing should not wait for these.

    nodes = links.max() + 1
    return csgraph.connected_components(coo_array((np.ones(len(links)), links.T), (nodes, nodes)), directed=False)[1]


def _by_game(groups: np.ndarray, wanted: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return _deal(rng.permutation(groups.max() + 1), np.bincount(groups), wanted)[groups]


def _by_player(groups: np.ndarray, players: np.ndarray, wanted: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How many games a set of players keeps depends on who meets whom, so its size is found by trial."""
    # Circles of players who meet only each other stay together, which loses no game.
    circles, appearances = _components(players), np.bincount(players.ravel())
    order = np.lexsort((rng.random(len(circles)), rng.permutation(circles.max() + 1)[circles]))
    shares, trials = wanted, []
    for step in range(_ADJUSTMENTS):
        kept = np.bincount(_parts_of(groups, _deal(order, appearances, shares)[players]) + 1, minlength=len(wanted) + 1)
        got = kept[1:] / max(kept[1:].sum(), 1)
        trials.append((np.count_nonzero(got == 0) + np.abs(got - wanted).sum() + kept[0] / len(groups) / 10, shares))
        shares = shares * np.clip(wanted / np.maximum(got, 1e-9), 0.5, 2) ** (0.3 * (1 - step / _ADJUSTMENTS))
        shares /= shares.sum()
    return _parts_of(groups, _deal(order, appearances, min(trials, key=lambda trial: trial[0])[1])[players])


def _parts_of(groups: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """From the part of each game's two players. A copy whose players are spelt otherwise must not leak either."""
    parts = np.where(sides[:, 0] == sides[:, 1], sides[:, 0], LEFT_OUT)
    homes = np.full(groups.max() + 1, LEFT_OUT)
    np.maximum.at(homes, groups, parts)
    return np.where(parts == homes[groups], parts, LEFT_OUT)


def _deal(order: np.ndarray, weights: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The part of each item, when the items are laid in this order and cut by weight."""
    middles = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    parts = np.empty(len(order), np.int64)
    parts[order] = np.searchsorted(np.cumsum(shares)[:-1], middles)
    return parts
