"""Eight rows of eight lanes, and turning their rows into columns."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from trainer.kernel.arrays import Ints
from trainer.kernel.compiler import inline
from trainer.kernel.intrinsics import INT32, INT64, define, to_int64, unsigned
from trainer.kernel.lanes import vector_type

LANES = 8
EIGHT = (0,) * LANES  # as a `Width`
_HALF = LANES // 2

Starts = tuple[int, ...]  # of eight rows of an array
ROWS = tuple(range(0, LANES * LANES, LANES))  # with no gaps


def _pick(builder: Any, left: Any, right: Any, sources: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(INT32, len(sources))(sources))


def _pair_up(builder: Any, left: Any, right: Any, sources: list[int]) -> Any:
    """Pick from two rows in the same way in both halves, which is the kind of shuffle that is cheap on x86."""
    return _pick(builder, left, right, sources + [source + _HALF for source in sources])


def _transpose(_: Any, source: Any, source_at: Any, rows: Any, target: Any, target_at: Any, columns: Any) -> Any:
    def emit(builder: Any, first_in: Any, row_starts: Any, first_out: Any, column_starts: Any) -> None:
        def load_half(start: Any, lane: int) -> Any:
            address = builder.gep(builder.gep(first_in, [start]), [INT64(lane)])
            return builder.load(builder.bitcast(address, vector_type(_HALF).as_pointer()), align=4)

        starts, turned = cgutils.unpack_tuple(builder, row_starts), []
        for lane in (0, _HALF):
            # Loading half rows moves lanes between the halves for free, and leaves two 4×4 squares side by side.
            a, b, c, d = (
                _pick(builder, load_half(upper, lane), load_half(lower, lane), list(range(LANES)))
                for upper, lower in zip(starts[:_HALF], starts[_HALF:], strict=True)
            )
            for zipped in ([0, 8, 1, 9], [2, 10, 3, 11]):
                left, right = _pair_up(builder, a, b, zipped), _pair_up(builder, c, d, zipped)
                turned += [_pair_up(builder, left, right, pairs) for pairs in ([0, 1, 8, 9], [2, 3, 10, 11])]
        for start, column in zip(cgutils.unpack_tuple(builder, column_starts), turned, strict=True):
            builder.store(column, builder.bitcast(builder.gep(first_out, [start]), column.type.as_pointer()), align=4)

    return define(types.void, emit, source, source_at, rows, target, target_at, columns)


# transpose(source, at, rows, target, at, columns): target[at + columns[i] + j] = source[at + rows[j] + i]
transpose: Callable[[Any, int, Starts, Any, int, Starts], None] = intrinsic(_transpose)


@inline
def evenly_spaced(step: int) -> Starts:
    return 0, step, 2 * step, 3 * step, 4 * step, 5 * step, 6 * step, 7 * step


@inline
def scaled(numbers: Ints, first: int, factor: int) -> Starts:
    """Eight of the numbers, each times the factor."""
    return (
        to_int64(numbers[unsigned(first)]) * factor,
        to_int64(numbers[unsigned(first + 1)]) * factor,
        to_int64(numbers[unsigned(first + 2)]) * factor,
        to_int64(numbers[unsigned(first + 3)]) * factor,
        to_int64(numbers[unsigned(first + 4)]) * factor,
        to_int64(numbers[unsigned(first + 5)]) * factor,
        to_int64(numbers[unsigned(first + 6)]) * factor,
        to_int64(numbers[unsigned(first + 7)]) * factor,
    )
