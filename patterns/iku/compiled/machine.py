"""Single machine operations for kernels, in portable LLVM: prefetch, bit counts and compare-and-swap."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

I32 = ir.IntType(32)


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def element_pointer(context: Any, builder: Any, signature: Any, arguments: Any, count: int = 1) -> Any:
    """The address of `count` elements of a contiguous array (argument 0) at a flat index (argument 1)."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    if context.enable_boundscheck and count:
        for end in (index, builder.add(index, index.type(count - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.gep(array.data, [index])


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading the cache line at a flat index. An index out of range is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(element_pointer(context, builder, signature, arguments, 0), cgutils.voidptr_t)
        call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), address, I32(0), I32(3), I32(1))
        return context.get_dummy_value()

    return types.none(array, index), generate


def _bit_counter(name: str, *flags: Any) -> Any:
    @intrinsic
    def count(_: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            bits = context.cast(builder, arguments[0], value, types.int64)
            return call_llvm(builder, f"llvm.{name}.i64", bits.type, bits, *flags)

        return types.int64(value), generate

    return count


popcount = _bit_counter("ctpop")
trailing_zeros = _bit_counter("cttz", cgutils.false_bit)
leading_zeros = _bit_counter("ctlz", cgutils.false_bit)


@intrinsic
def compare_and_swap(_: Any, array: Any, index: Any, expected: Any, wanted: Any) -> Any:
    """Atomically store `wanted` if the element equals `expected`. Returns what the element was."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        old, new = (context.cast(builder, arguments[i], signature.args[i], array.dtype) for i in (2, 3))
        address = element_pointer(context, builder, signature, arguments)
        return builder.extract_value(builder.cmpxchg(address, old, new, "monotonic", "monotonic"), 0)

    return array.dtype(array, index, expected, wanted), generate
