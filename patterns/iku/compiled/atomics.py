"""Adding to a number that threads share."""

from typing import Any

from numba.extending import intrinsic

from iku.compiled.machine import element_pointer


@intrinsic
def atomic_add(_: Any, array: Any, index: Any, amount: Any) -> Any:
    """Returns what the element was. A thread that sees the sum also sees all that this one wrote before."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = context.cast(builder, arguments[2], signature.args[2], array.dtype)
        return builder.atomic_rmw("add", element_pointer(context, builder, signature, arguments), value, "acq_rel")

    return array.dtype(array, index, amount), generate
