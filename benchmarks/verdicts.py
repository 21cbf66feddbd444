"""Whether a measured figure repeats a published one. `none` is what the figure would be without any effect."""

import math
from statistics import NormalDist

from iku.statistics.rates import Interval, Z

POWER = 0.8


def verdict(measured: Interval, published: float, none: float, games: int) -> str:
    """On a published figure above `none`."""
    if none < measured.low and measured.high < published:
        return "does not repeat: the gain is smaller"
    if measured.low > published:
        return "repeats, and is larger"
    return verdict_on_sign(measured, published, none, games)


def verdict_on_sign(measured: Interval, least: float, none: float, games: int) -> str:
    """On an effect whose size is unknown, but is taken to reach `least`.

    If undecided, it names the games with which an effect of that size would show four times in five.
    """
    if not measured.low < measured.high:
        return "undecided: too few games for an interval"
    if measured.low > none:
        return "repeats"
    if measured.high < least:
        return "does not repeat"
    spread = (measured.high - measured.low) / (2 * Z) * math.sqrt(games)
    needed = ((Z + NormalDist().inv_cdf(POWER)) * spread / (least - none)) ** 2
    return f"undecided: it takes {math.ceil(needed):,} games"
