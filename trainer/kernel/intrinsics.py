"""CPU and C library operations that numba lacks. They can be called from compiled code only."""

import functools
import platform
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

INT32, INT64 = ir.IntType(32), ir.IntType(64)


def define(result: Any, emit: Callable[..., Any], *arguments: Any) -> tuple[Any, Any]:
    """What numba wants from an intrinsic: its signature, and `emit(builder, *values)` to write its code.

    Integers are passed as int64. An array and the index after it arrive as one pointer to that element.
    """
    arguments = tuple(types.int64 if isinstance(kind, types.Integer) else kind for kind in arguments)

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        operands, pairs = [], zip(arguments, values, strict=True)
        for kind, value in pairs:
            if isinstance(kind, types.Array):
                value = builder.gep(context.make_array(kind)(context, builder, value).data, [next(pairs)[1]])
            operands.append(value)
        emitted = emit(builder, *operands)
        return context.get_dummy_value() if result is types.void else emitted

    return result(*arguments), generate


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Emit a call to an LLVM intrinsic or a C library function."""
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _emit_prefetch(builder: Any, element: Any, locality: int = 3, writes: bool = False) -> None:
    address = builder.bitcast(element, cgutils.voidptr_t)
    call(builder, "llvm.prefetch.p0", ir.VoidType(), address, INT32(int(writes)), INT32(locality), INT32(1))


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    return define(types.void, _emit_prefetch, array, index)


def _prefetch_to_l2(_: Any, array: Any, index: Any) -> Any:
    return define(types.void, functools.partial(_emit_prefetch, locality=2), array, index)


def _prefetch_to_write(_: Any, array: Any, index: Any) -> Any:
    return define(types.void, functools.partial(_emit_prefetch, writes=True), array, index)


def _to_int64(_: Any, number: Any) -> Any:
    return define(types.int64, lambda _builder, value: value, number)


def _unsigned(_: Any, number: Any) -> Any:
    return define(types.uint64, lambda _builder, value: value, number)


def _count_bits(_: Any, bits: Any) -> Any:
    return define(types.int64, lambda builder, value: builder.ctpop(value), bits)


def _lowest_bit(_: Any, bits: Any) -> Any:
    return define(types.int64, lambda builder, value: builder.cttz(value, cgutils.false_bit), bits)


def _bit_length(_: Any, bits: Any) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        return builder.sub(INT64(64), builder.ctlz(value, cgutils.false_bit))

    return define(types.int64, emit, bits)


def _atomic_add(_: Any, array: Any, index: Any, amount: Any) -> Any:
    def emit(builder: Any, element: Any, value: Any) -> Any:
        return builder.atomic_rmw("add", element, value, "acq_rel")

    return define(types.int64, emit, array, index, amount)


def _atomic_read(_: Any, array: Any, index: Any) -> Any:
    return define(types.int64, lambda builder, at: builder.load_atomic(at, "acquire", 8), array, index)


def _spin_hint(_: Any) -> Any:
    def emit(builder: Any) -> None:
        if platform.machine() == "x86_64":  # lends the core to its other hyperthread
            call(builder, "llvm.x86.sse2.pause", ir.VoidType())

    return define(types.void, emit)


def _keep_rolled(_: Any) -> Any:
    def emit(builder: Any) -> None:
        nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
        builder.call(nothing, [], attrs=("convergent", "nounwind"))

    return define(types.void, emit)


def _yield_cpu(_: Any) -> Any:
    return define(types.void, lambda builder: call(builder, "sched_yield", INT32))


def _nap(_: Any) -> Any:
    return define(types.void, lambda builder: call(builder, "usleep", INT32, INT32(20)))


def _clock_ns(_: Any, clock: Any) -> Any:
    def emit(builder: Any, which: Any) -> Any:
        moment = cgutils.alloca_once(builder, ir.ArrayType(INT64, 2))
        call(builder, "clock_gettime", INT32, builder.trunc(which, INT32), moment)
        seconds, nanoseconds = cgutils.unpack_tuple(builder, builder.load(moment))
        return builder.add(builder.mul(seconds, INT64(10**9)), nanoseconds)

    return define(types.int64, emit, clock)


prefetch: Callable[[Any, int], None] = intrinsic(_prefetch)
prefetch_to_l2: Callable[[Any, int], None] = intrinsic(_prefetch_to_l2)  # leaves the first-level cache alone
prefetch_to_write: Callable[[Any, int], None] = intrinsic(_prefetch_to_write)  # takes it from other cores at once
to_int64: Callable[[Any], int] = intrinsic(_to_int64)  # as int64; numba turns a mix with uint64 into a float
unsigned: Callable[[Any], int] = intrinsic(_unsigned)  # for an index, to spare the check for negative ones
count_bits: Callable[[int], int] = intrinsic(_count_bits)
lowest_bit: Callable[[int], int] = intrinsic(_lowest_bit)  # its position; 64 when none is set
bit_length: Callable[[int], int] = intrinsic(_bit_length)
atomic_add: Callable[[Any, int, int], int] = intrinsic(_atomic_add)  # returns the value before
atomic_read: Callable[[Any, int], int] = intrinsic(_atomic_read)
spin_hint: Callable[[], None] = intrinsic(_spin_hint)
# In a loop of few rounds: the compiler may not unroll it, which would add branches that are hard to predict.
keep_rolled: Callable[[], None] = intrinsic(_keep_rolled)
yield_cpu: Callable[[], None] = intrinsic(_yield_cpu)
nap: Callable[[], None] = intrinsic(_nap)
clock_ns: Callable[[int], int] = intrinsic(_clock_ns)  # of one of `time`'s clocks
