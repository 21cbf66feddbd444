"""Whether a measured figure repeats a published one."""

import math
from statistics import NormalDist

from iku.statistics.rates import Interval, Z

POWER = 0.8


def verdict(measured: Interval, published: float, none: float, games: int) -> str:
    """`none` is the figure if there were no effect, and is below the published one.

    An undecided result names the games with which the published effect would show four times in five.
    """
    if measured.high < published:
        return "does not repeat" if measured.low <= none else "does not repeat: the effect is smaller"
    if measured.low > none:
        return "repeats" if measured.low <= published else "repeats, and is larger"
    spread = (measured.high - measured.low) / (2 * Z) * math.sqrt(games)
    needed = ((Z + NormalDist().inv_cdf(POWER)) * spread / (published - none)) ** 2
    return f"undecided: it takes {math.ceil(needed):,} games"
