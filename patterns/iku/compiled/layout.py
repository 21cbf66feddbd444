"""Record types laid out for vector code."""

from typing import Any

import numpy as np


def record_type(*fields: tuple[Any, ...]) -> np.dtype:
    """A structured type, from NumPy's field tuples, in which each array or nested record starts on a cache line."""
    packed, offsets, end = np.dtype(list(fields)), [], 0
    formats = [packed[index] for index in range(len(fields))]
    for field in formats:
        offsets.append(end + -end % min(64, field.itemsize if field.kind != "V" else 64))
        end = offsets[-1] + field.itemsize
    layout: Any = {"names": packed.names, "formats": formats, "offsets": offsets, "itemsize": end + -end % 64}
    return np.dtype(layout, align=True)
