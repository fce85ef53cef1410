"""The regret and strategy updates at one decision, for eight hands at a time.

A decision's part of a table is [eight hands, action, lane]. The updates are DCFR+ (Xu et al. 2022), at iteration t:

    strategy ∝ regret, or uniform where all are zero
    regret  ← max(regret × t^1.5 / (t^1.5 + 1) + value of the action − value of the strategy, 0)
    average ← average × (t / (t + 1))^4 + reach × strategy
"""

from collections.abc import Sized
from typing import NamedTuple

from trainer.kernel import inline, kernel
from trainer.kernel.arrays import Floats, Ints, Structs
from trainer.kernel.intrinsics import unsigned
from trainer.kernel.lanes import Lanes, above, at_least, choose, filled, load, store
from trainer.kernel.short_floats import load_entries, store_dithered, store_entries
from trainer.kernel.tiles import EIGHT, LANES

_AS_GOOD_AS_ZERO = 1e-30  # dividing by less could overflow


class Operands(NamedTuple):
    """Where things start in the table and among the vectors."""

    entries: int
    vector: int
    children: int
    length: int  # of a vector, and so from one child to the next
    places: int


class Shifts(NamedTuple):
    """What the traverser's actions gain beside their children: see `trainer.range_solver.program`."""

    facing: int  # where that vector starts
    factors: Floats  # [action]


class Decay(NamedTuple):
    """How a table's entries are carried over an iteration."""

    discount: float
    dither: int  # for 16-bit tables


# A tuple's length is a constant to the compiler, which then unrolls the loops over the usual numbers of actions.
_TWO, _THREE, _FOUR = ((0,) * count for count in (2, 3, 4))


@kernel
def split_and_average(
    regrets: Structs, average: Structs, decay: Decay, vectors: Floats, at: Operands, actions: int
) -> None:
    if actions == 2:
        _split(regrets, average, True, decay, vectors, at, _TWO)
    elif actions == 3:
        _split(regrets, average, True, decay, vectors, at, _THREE)
    elif actions == 4:
        _split(regrets, average, True, decay, vectors, at, _FOUR)
    else:
        _split(regrets, average, True, decay, vectors, at, range(actions))


@kernel
def split_by_average(average: Structs, vectors: Floats, at: Operands, actions: int) -> None:
    _split(average, average, False, Decay(0.0, 0), vectors, at, range(actions))


@kernel
def update_regrets(regrets: Structs, decay: Decay, vectors: Floats, at: Operands, shifts: Shifts, actions: int) -> None:
    if actions == 2:
        _update(regrets, decay, vectors, at, shifts, _TWO)
    elif actions == 3:
        _update(regrets, decay, vectors, at, shifts, _THREE)
    elif actions == 4:
        _update(regrets, decay, vectors, at, shifts, _FOUR)
    else:
        _update(regrets, decay, vectors, at, shifts, range(actions))


@kernel
def add_values(vectors: Floats, at: Operands, actions: int) -> None:
    if actions == 2:
        _add(vectors, at, _TWO)
    elif actions == 3:
        _add(vectors, at, _THREE)
    else:
        _add(vectors, at, range(actions))


@kernel
def follow_average(average: Structs, vectors: Floats, at: Operands, shifts: Shifts, actions: int) -> None:
    for place in range(0, at.places, LANES):
        store(vectors, at.vector + place, _expected(average, vectors, at, shifts, place, range(actions)))


@kernel
def take_best(
    average: Structs, locks: Ints, locked: bool, vectors: Floats, at: Operands, shifts: Shifts, actions: int
) -> None:
    """A best response. `locks` has a bit for each entry of the table, and locked hands keep to their strategy."""
    for place in range(0, at.places, LANES):
        best = _best(vectors, at, shifts, place, actions)
        if locked:
            fixed = locks[unsigned((at.entries + place * actions) // LANES)]
            best = choose(fixed, _expected(average, vectors, at, shifts, place, range(actions)), best)
        store(vectors, at.vector + place, best)


@kernel
def fill_gaps(average: Structs, trace: float, vectors: Floats, at: Operands, shifts: Shifts, actions: int) -> None:
    """A hand that never comes here has no average. Its best actions get the weight `trace`, which counts as none."""
    for place in range(0, at.places, LANES):
        first, best = at.entries + place * actions, _best(vectors, at, shifts, place, actions)
        largest = load_entries(average, first)
        for action in range(1, actions):
            largest = at_least(largest, load_entries(average, first + action * LANES))
        reached = above(largest, trace)
        for action in range(actions):
            entry = first + action * LANES
            worse = above(best - _value(vectors, at, shifts, place, action), 0.0)
            filling = choose(worse, filled(0.0, EIGHT), trace)
            store_entries(average, entry, choose(reached, load_entries(average, entry), filling))


@inline
def _value(vectors: Floats, at: Operands, shifts: Shifts, place: int, action: int) -> Lanes:
    shift: Lanes = load(vectors, shifts.facing + place, EIGHT) * shifts.factors[unsigned(action)]
    return load(vectors, at.children + action * at.length + place, EIGHT) + shift


@inline
def _best(vectors: Floats, at: Operands, shifts: Shifts, place: int, actions: int) -> Lanes:
    best = _value(vectors, at, shifts, place, 0)
    for action in range(1, actions):
        best = at_least(best, _value(vectors, at, shifts, place, action))
    return best


@inline
def regret_matching(weights: Structs, entry: int, actions: Sized) -> tuple[Lanes, Lanes]:
    """The strategy is (weight + `even`) / `total`, where `even` is 1 for hands with no weights and else 0."""
    total = load_entries(weights, entry)
    for action in range(1, len(actions)):
        total = total + load_entries(weights, entry + action * LANES)
    weighted = above(total, _AS_GOOD_AS_ZERO)
    return choose(weighted, filled(0.0, EIGHT), 1.0), choose(weighted, total, len(actions))


@inline
def _split(
    weights: Structs, average: Structs, averaging: bool, decay: Decay, vectors: Floats, at: Operands, actions: Sized
) -> None:
    for place in range(0, at.places, LANES):
        first = at.entries + place * len(actions)
        even, total = regret_matching(weights, first, actions)
        scale = load(vectors, at.vector + place, EIGHT) / total
        for action in range(len(actions)):
            entry = first + action * LANES
            reach = (load_entries(weights, entry) + even) * scale
            store(vectors, at.children + action * at.length + place, reach)
            if averaging:
                store_dithered(average, entry, load_entries(average, entry) * decay.discount + reach, decay.dither)


@inline
def _expected(weights: Structs, vectors: Floats, at: Operands, shifts: Shifts, place: int, actions: Sized) -> Lanes:
    first = at.entries + place * len(actions)
    even, total = regret_matching(weights, first, actions)
    weighted = (load_entries(weights, first) + even) * _value(vectors, at, shifts, place, 0)
    for action in range(1, len(actions)):
        value = _value(vectors, at, shifts, place, action)
        weighted = weighted + (load_entries(weights, first + action * LANES) + even) * value
    return weighted / total


@inline
def _update(regrets: Structs, decay: Decay, vectors: Floats, at: Operands, shifts: Shifts, actions: Sized) -> None:
    for place in range(0, at.places, LANES):
        expected = _expected(regrets, vectors, at, shifts, place, actions)
        for action in range(len(actions)):
            entry = at.entries + place * len(actions) + action * LANES
            gain = _value(vectors, at, shifts, place, action) - expected
            regret = at_least(load_entries(regrets, entry) * decay.discount + gain, 0.0)
            store_dithered(regrets, entry, regret, decay.dither)
        store(vectors, at.vector + place, expected)


@inline
def _add(vectors: Floats, at: Operands, actions: Sized) -> None:
    for place in range(0, at.places, LANES):
        total = load(vectors, at.children + place, EIGHT)
        for action in range(1, len(actions)):
            total = total + load(vectors, at.children + action * at.length + place, EIGHT)
        store(vectors, at.vector + place, total)
