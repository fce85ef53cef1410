"""Carrying vectors between a street and the next, whose boards order the hands differently.

Between streets, eight rounds lie side by side as [place on the earlier board, round], so that one look-up moves a hand
in all eight. A *crossing* is such blocks, one after another.
"""

import numpy as np

from trainer.kernel import kernel
from trainer.kernel.arrays import Floats, Ints
from trainer.kernel.bits import low_bits
from trainer.kernel.intrinsics import to_int64, unsigned
from trainer.kernel.lanes import choose, load, store
from trainer.kernel.tiles import EIGHT, LANES, ROWS, evenly_spaced, scaled, transpose


def crossing_floats(rounds: int, length: int) -> int:
    return (rounds + -rounds % LANES) * length


def by_round(crossings: Floats, rounds: int, length: int) -> Floats:
    """[board, round, place] from a crossing for each board."""
    blocks = crossings.reshape(len(crossings), -1, length, LANES).swapaxes(2, 3)
    return np.array(blocks.reshape(len(crossings), -1, length)[:, :rounds], order="C")


@kernel
def leave(vectors: Floats, numbers: Ints, length: int, places: int, block: Floats) -> None:
    starts = scaled(numbers, 0, length)
    for place in range(0, places, LANES):
        transpose(vectors, place, starts, block, LANES * place, ROWS)


@kernel
def come_back(block: Floats, places: int, vectors: Floats, numbers: Ints, length: int) -> None:
    starts = scaled(numbers, 0, length)
    for place in range(0, places, LANES):
        transpose(block, LANES * place, ROWS, vectors, place, starts)


@kernel
def enter(block: Floats, in_parent: Ints, places: int, vectors: Floats, length: int) -> None:
    """Into the first eight vectors."""
    starts = evenly_spaced(length)
    for place in range(0, places, LANES):
        transpose(block, 0, scaled(in_parent, place, LANES), vectors, place, starts)
    filled = places % LANES
    if filled:
        for start in starts:
            last = start + places - filled
            store(vectors, last, choose(low_bits(filled), load(vectors, last, EIGHT), 0.0))


@kernel
def report(
    vectors: Floats, length: int, places: int, shares: Floats, in_parent: Ints, block: Floats, tile: Floats
) -> None:
    """Add the first eight vectors to the block. `tile` is scratch space, and the padding's shares are zero."""
    starts = evenly_spaced(length)
    for first in range(0, places, LANES):
        transpose(vectors, first, starts, tile, 0, ROWS)
        for row in range(LANES):
            place = unsigned(first + row)
            target = LANES * to_int64(in_parent[place])
            store(block, target, load(block, target, EIGHT) + load(tile, LANES * row, EIGHT) * shares[place])
