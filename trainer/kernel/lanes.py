"""A row of float32 values, such as one for each action, held in a SIMD register.

Lanes add, subtract, multiply and divide, with each other or with a number on the right. Sums are taken in one
fixed order, so every CPU gives the same bits. A set of lanes is an integer with one bit a lane.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from trainer.kernel.intrinsics import INT32, INT64, call, define

# The number of lanes, as a tuple of that length, which makes it a constant to the compiler.
Width = tuple[int, ...]
MAX_LANES = 16
_EXPONENT_BITS = 0x7F800000


def width_for(actions: int) -> Width:
    return (0,) * (8 if actions <= 8 else MAX_LANES)


class Lanes(Protocol):
    def __add__(self, other: "Lanes | float") -> "Lanes": ...
    def __sub__(self, other: "Lanes | float") -> "Lanes": ...
    def __mul__(self, other: "Lanes | float") -> "Lanes": ...
    def __truediv__(self, other: "Lanes | float") -> "Lanes": ...


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Lanes{count}")


def vector_type(count: int) -> Any:
    return ir.VectorType(ir.FloatType(), count)


register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, vector_type(kind.count)))


def _shuffle(builder: Any, lanes: Any, sources: list[int]) -> Any:
    """Rearrange lanes; a source past the last lane gives zero."""
    return builder.shuffle_vector(lanes, lanes.type(None), ir.VectorType(INT32, len(sources))(sources))


def spread(builder: Any, value: Any, count: int) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, INT32(0))
    return _shuffle(builder, first, [0] * count)


def _flags(builder: Any, chosen: Any, count: int) -> Any:
    return builder.bitcast(builder.trunc(chosen, ir.IntType(count)), ir.VectorType(ir.IntType(1), count))


def _operand(kind: Any) -> Any:
    return kind if isinstance(kind, LanesType) else types.float32


def _define_operator(python_operator: Any, instruction: str) -> None:
    def typer(_: Any, left: Any, right: Any) -> Any:
        def emit(builder: Any, lanes: Any, other: Any) -> Any:
            return getattr(builder, instruction)(lanes, spread(builder, other, left.count))

        return define(left, emit, left, _operand(right))

    compiled = intrinsic(typer)
    overload(python_operator, jit_options={"forceinline": True})(
        lambda left, right: (lambda left, right: compiled(left, right)) if isinstance(left, LanesType) else None
    )


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _load(_: Any, array: Any, start: Any, width: Any) -> Any:
    def emit(builder: Any, element: Any, _width: Any) -> Any:
        return builder.load(builder.bitcast(element, vector_type(width.count).as_pointer()), align=4)

    return define(LanesType(width.count), emit, array, start, width)


def _store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def emit(builder: Any, element: Any, value: Any) -> None:
        builder.store(value, builder.bitcast(element, value.type.as_pointer()), align=4)

    return define(types.void, emit, array, start, lanes)


def _store_chosen(_: Any, array: Any, start: Any, chosen: Any, lanes: Any) -> Any:
    def emit(builder: Any, element: Any, bits: Any, value: Any) -> None:
        address, flags = builder.bitcast(element, value.type.as_pointer()), _flags(builder, bits, lanes.count)
        call(builder, f"llvm.masked.store.v{lanes.count}f32.p0", ir.VoidType(), value, address, INT32(4), flags)

    return define(types.void, emit, array, start, chosen, lanes)


def _choose(_: Any, chosen: Any, lanes: Any, other: Any) -> Any:
    def emit(builder: Any, bits: Any, value: Any, rest: Any) -> Any:
        return builder.select(_flags(builder, bits, lanes.count), value, spread(builder, rest, lanes.count))

    return define(lanes, emit, chosen, lanes, _operand(other))


def _above(_: Any, lanes: Any, limit: Any) -> Any:
    def emit(builder: Any, value: Any, number: Any) -> Any:
        flags = builder.fcmp_ordered(">", value, spread(builder, number, lanes.count))
        return builder.zext(builder.bitcast(flags, ir.IntType(lanes.count)), INT64)

    return define(types.int64, emit, lanes, types.float32)


def _at_least(_: Any, lanes: Any, floor: Any) -> Any:
    def emit(builder: Any, value: Any, number: Any) -> Any:
        lowest = spread(builder, number, lanes.count)
        return builder.select(builder.fcmp_ordered(">", value, lowest), value, lowest)

    return define(lanes, emit, lanes, _operand(floor))


def _filled(_: Any, number: Any, width: Any) -> Any:
    def emit(builder: Any, value: Any, _width: Any) -> Any:
        return spread(builder, value, width.count)

    return define(LanesType(width.count), emit, types.float32, width)


def _total(_: Any, lanes: Any) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        for step in reversed(range(lanes.count.bit_length() - 1)):
            value = builder.fadd(value, _shuffle(builder, value, [i ^ 1 << step for i in range(lanes.count)]))
        return builder.extract_element(value, INT32(0))

    return define(types.float32, emit, lanes)


def _last_lane(_: Any, lanes: Any) -> Any:
    return define(types.float32, lambda builder, value: builder.extract_element(value, INT32(lanes.count - 1)), lanes)


def _running_totals(_: Any, lanes: Any) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        for step in range(lanes.count.bit_length() - 1):
            earlier = [i - (1 << step) if i >> step else lanes.count for i in range(lanes.count)]
            value = builder.fadd(value, _shuffle(builder, value, earlier))
        return value

    return define(lanes, emit, lanes)


def _add_unbiased(_: Any, sums: Any, terms: Any, noise: Any) -> Any:
    def emit(builder: Any, left: Any, right: Any, bits: Any) -> Any:
        # The noise's low 32 bits, with a sign, make up to half of the sum's last place either way.
        words = ir.VectorType(INT32, sums.count)
        binade = builder.bitcast(
            builder.and_(builder.bitcast(left, words), words([_EXPONENT_BITS] * sums.count)), left.type
        )
        fraction = builder.fmul(builder.sitofp(builder.trunc(bits, INT32), ir.FloatType()), ir.FloatType()(2.0**-55))
        return builder.fadd(left, builder.fadd(right, builder.fmul(binade, spread(builder, fraction, sums.count))))

    return define(sums, emit, sums, terms, noise)


# These touch a whole register's worth of the array, which must be padded for that.
load: Callable[[Any, int, Width], Lanes] = intrinsic(_load)
store: Callable[[Any, int, Lanes], None] = intrinsic(_store)
store_chosen: Callable[[Any, int, int, Lanes], None] = intrinsic(_store_chosen)
choose: Callable[[int, Lanes, Lanes | float], Lanes] = intrinsic(_choose)  # the chosen lanes, else the other
above: Callable[[Lanes, float], int] = intrinsic(_above)  # the set of lanes above a limit
at_least: Callable[[Lanes, Lanes | float], Lanes] = intrinsic(_at_least)
filled: Callable[[float, Width], Lanes] = intrinsic(_filled)
total: Callable[[Lanes], float] = intrinsic(_total)
last_lane: Callable[[Lanes], float] = intrinsic(_last_lane)
running_totals: Callable[[Lanes], Lanes] = intrinsic(_running_totals)
# Rounds up or down at random, in proportion, so a term far below the sum's precision still counts on average.
add_unbiased: Callable[[Lanes, Lanes, int], Lanes] = intrinsic(_add_unbiased)
