"""One kernel for several record types: it calls a generic function, and each type has its own body for that."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import overload


def implements(generic: Callable[..., Any], dtype: np.dtype) -> Callable[[Any], Any]:
    """Make an `inner` or `inline` kernel the body of `generic`, for calls whose first argument has this type."""

    def register(body: Any) -> Any:
        # A wrapper round the kernel would have all that it calls optimised once more.
        @overload(generic, strict=False, jit_options=body.targetoptions)
        def select(*arguments):  # type: ignore[no-untyped-def]
            return body.py_func if arguments[0] == numba.from_dtype(dtype) else None

        return body

    return register
