"""Widening an integer in a kernel, in a way that type checkers follow."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

int64 = cast(Callable[[Any], int], np.int64)
"""`np.int64`, whose result kernels pass on as an `int`."""
