"""Sets of the numbers 0 to 127 as values inside kernels, held in LLVM's 128-bit integers.

They combine with `& | ~`, compare with `==`, are true unless empty, and `for` yields their members in rising order.
Arrays of them have the type STORED, and are read with `get` and written with `put`.
"""

import operator
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

from iku.compiled.machine import call_llvm, element_pointer

Bits: TypeAlias = Any
CAPACITY = 128
STORED = np.dtype(np.complex128)
"""The one type of 16 bytes that Numba knows. It is never read as a number."""
_WORD, _I64 = ir.IntType(CAPACITY), ir.IntType(64)


def stored(bits: int) -> np.ndarray:
    """A Python integer's bits, as an element for an array of STORED."""
    return np.frombuffer(bits.to_bytes(STORED.itemsize, "little"), STORED)[0]


def members(element: np.ndarray) -> np.ndarray:
    """The numbers in an element of such an array."""
    return np.flatnonzero(np.unpackbits(np.frombuffer(element.tobytes(), np.uint8), bitorder="little"))


class _Members(types.SimpleIteratorType):
    pass


class _Bits(types.SimpleIterableType):
    pass


_MEMBERS = _Members("members of Bits", types.int64)
_BITS = _Bits("Bits", _MEMBERS)


@register_model(_Bits)
class _BitsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, bits: _Bits) -> None:
        super().__init__(manager, bits, _WORD)


@register_model(_Members)
class _MembersModel(models.PrimitiveModel):
    def __init__(self, manager: Any, iterator: _Members) -> None:
        super().__init__(manager, iterator, _WORD.as_pointer())


def _lowest(builder: Any, bits: Any) -> Any:
    return builder.trunc(call_llvm(builder, "llvm.cttz.i128", _WORD, bits, cgutils.true_bit), _I64)


def _without_lowest(builder: Any, bits: Any) -> Any:
    return builder.and_(bits, builder.sub(bits, _WORD(1)))


@lower_builtin("getiter", _BITS)
def _begin(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return cgutils.alloca_once_value(builder, arguments[0])


@lower_builtin("iternext", _MEMBERS)
@iternext_impl(RefType.UNTRACKED)
def _advance(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    left = builder.load(arguments[0])
    result.set_valid(is_valid := builder.icmp_unsigned("!=", left, _WORD(0)))
    with builder.if_then(is_valid):
        result.yield_(_lowest(builder, left))
        builder.store(_without_lowest(builder, left), arguments[0])


def _define(function: Any, result: Any, operands: int, build: Any) -> None:
    """Lowered in place: an overload would be compiled as a function of its own."""
    signature = result(*[_BITS] * operands)

    class Typing(AbstractTemplate):
        def generic(self, arguments: Any, named: Any) -> Any:
            return signature if arguments == signature.args else None

    infer_global(function)(Typing)
    lower_builtin(function, *signature.args)(lambda _, builder, __, arguments: build(builder, *arguments))


for _function in (operator.and_, operator.iand):
    _define(_function, _BITS, 2, lambda builder, left, right: builder.and_(left, right))
for _function in (operator.or_, operator.ior):
    _define(_function, _BITS, 2, lambda builder, left, right: builder.or_(left, right))
_define(operator.invert, _BITS, 1, lambda builder, bits: builder.not_(bits))
_define(operator.eq, types.boolean, 2, lambda builder, left, right: builder.icmp_unsigned("==", left, right))
_define(operator.not_, types.boolean, 1, lambda builder, bits: builder.icmp_unsigned("==", bits, _WORD(0)))
_define(bool, types.boolean, 1, lambda builder, bits: builder.icmp_unsigned("!=", bits, _WORD(0)))


@intrinsic
def nothing(_: Any) -> Any:
    return _BITS(), lambda *_: _WORD(0)


@intrinsic
def only(_: Any, member: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.shl(_WORD(1), builder.zext(arguments[0], _WORD))

    return _BITS(types.int64), generate


@intrinsic
def lowest(_: Any, bits: Any) -> Any:
    """The least member of a set that has one."""
    return types.int64(bits), lambda _, builder, __, arguments: _lowest(builder, arguments[0])


@intrinsic
def without_lowest(_: Any, bits: Any) -> Any:
    return bits(bits), lambda _, builder, __, arguments: _without_lowest(builder, arguments[0])


@intrinsic
def count(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.trunc(call_llvm(builder, "llvm.ctpop.i128", _WORD, arguments[0]), _I64)

    return types.int64(bits), generate


@intrinsic
def folded(_: Any, bits: Any) -> Any:
    """64 bits that depend on every member, for hashing."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        low, high = (builder.trunc(half, _I64) for half in (arguments[0], builder.lshr(arguments[0], _WORD(64))))
        return builder.add(low, builder.mul(high, _I64(0x2545F4914F6CDD1D)))

    return types.uint64(bits), generate


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(element_pointer(context, builder, signature, arguments), _WORD.as_pointer())


@intrinsic
def get(_: Any, array: Any, index: Any) -> Any:
    """The set at a flat index."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _BITS(array, types.int64), generate


def _writer(combine: Any) -> Any:
    @intrinsic
    def write(_: Any, array: Any, index: Any, bits: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, signature, arguments)
            builder.store(combine(builder, builder.load(address, align=8), arguments[2]), address, align=8)
            return context.get_dummy_value()

        return types.none(array, types.int64, bits), generate

    return write


# Each takes an array, a flat index and a set. `include` adds the set's members to those there.
put = _writer(lambda builder, old, new: new)
include = _writer(lambda builder, old, new: builder.or_(old, new))
