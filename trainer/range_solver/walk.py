"""One pass over every board, for one traverser. Threads take the runouts of the second street."""

from typing import NamedTuple

import numpy as np

from trainer.kernel import inline, kernel
from trainer.kernel.arrays import Floats, Ints, Struct, Structs
from trainer.kernel.intrinsics import atomic_add, to_int64, unsigned
from trainer.kernel.lanes import filled, load, store
from trainer.kernel.tiles import EIGHT, LANES
from trainer.range_solver import crossing, updates
from trainer.range_solver import program as steps
from trainer.range_solver.hand_order import HandOrder
from trainer.range_solver.program import Program
from trainer.range_solver.terminals import BoardOrder, Upcoming, evaluate_terminals, recount_blocked
from trainer.range_solver.updates import Decay, Operands, Shifts

# What the traverser does: learn against the current strategy, or play or best respond against the average one.
# FILL_GAPS is EVALUATE, where hands first take up the best play at the decisions that they never reach.
UPDATE, EVALUATE, BEST_RESPONSE, FILL_GAPS = range(4)
PASS = np.dtype(
    [("traverser", "i4"), ("mode", "i4"), ("recounts", "i4")]  # see `recount_blocked`
    + [
        (f"{table}_{name}", kind)
        for name, kind in (("discount", "f4"), ("dither", "i4"))
        for table in ("regret", "average")
    ]
)
# The stages of a pass. Any number of threads may share the middle one.
DESCEND, RUNOUTS, ASCEND = 1, 2, 4
WHOLE_PASS = DESCEND | RUNOUTS | ASCEND


class RangeTables(NamedTuple):
    regrets: Structs
    average: Structs
    starts: Ints  # [board, seat]
    locks: Ints  # a bit for each entry, set in the first action's for a locked hand
    locked_entries: Ints
    locked_shares: Structs
    trembling_shares: Structs  # the same, where no action is quite shut off
    trace: float  # the weight in the average of a hand that never comes to a decision


class Shared(NamedTuple):
    """What passes between the streets is laid out as `trainer.range_solver.crossing` says."""

    program: Program
    places: HandOrder
    first_child: Ints
    tables: RangeTables
    ranges: Floats  # [seat] a crossing of one round, whose places are the hands' numbers
    root_values: Floats  # the same, written for the lowest hand of each place
    first_vectors: Floats
    second_reach: Floats
    second_values: Floats  # [board of the second street] its part; row 0 gets their sum
    third_values: Floats  # [board of the second street], kept only when they are given room
    claimed: Ints


class Scratch(NamedTuple):
    """One thread's own."""

    sweep: Floats
    second_vectors: Floats
    third_reach: Floats
    third_values: Floats
    third_vectors: Floats


class _Links(NamedTuple):
    entering: Floats
    reported: Floats
    leaving: Floats
    returning: Floats


@kernel
def walk(shared: Shared, scratch: Scratch, passes: Structs, stages: int) -> None:
    sums, runouts, is_alone = shared.second_values, shared.first_child[1] - 1, stages == WHOLE_PASS
    for task in passes:
        traverser = to_int64(task["traverser"])
        links = _Links(shared.ranges[1 - traverser], shared.root_values[traverser], shared.second_reach, sums[0])
        first, middle, end = shared.program.marks[0, traverser]
        if stages & DESCEND:
            shared.claimed[0] = 0
            _clear(sums[0])
            _run_steps(shared, task, 0, first, middle, links, shared.first_vectors, scratch.sweep)
        if stages & RUNOUTS:
            for _ in range(runouts):
                claimed = atomic_add(shared.claimed, 0, 1)
                if claimed >= runouts:
                    break
                part = sums[1 if is_alone else 1 + claimed]
                _walk_runout(shared, scratch, task, 1 + claimed, part)
                if is_alone:  # while it is in the cache
                    _accumulate(part, sums[0])
        if stages & ASCEND:
            for board in range(1, 1 if is_alone else 1 + runouts):  # in this order, whichever thread took them
                _accumulate(sums[board], sums[0])
            _clear(links.reported)
            _run_steps(shared, task, 0, middle, end, links, shared.first_vectors, scratch.sweep)
            _restore_locks(shared.tables)


@inline
def _walk_runout(shared: Shared, scratch: Scratch, task: Struct, board: int, part: Floats) -> None:
    marks, traverser = shared.program.marks, to_int64(task["traverser"])
    later = shared.third_values[board] if len(shared.third_values) else scratch.third_values
    links = _Links(shared.second_reach, part, scratch.third_reach, later)
    first, middle, end = marks[1, traverser]
    _clear(links.reported)
    _clear(later)
    _run_steps(shared, task, board, first, middle, links, scratch.second_vectors, scratch.sweep)
    last_links = _Links(scratch.third_reach, later, later, later)
    for child in range(shared.first_child[board], shared.first_child[board + 1]):
        start, _, stop = marks[2, traverser]
        _run_steps(shared, task, child, start, stop, last_links, scratch.third_vectors, scratch.sweep)
    _run_steps(shared, task, board, middle, end, links, scratch.second_vectors, scratch.sweep)


@kernel
def _run_steps(
    shared: Shared, task: Struct, board: int, first: int, end: int, links: _Links, vectors: Floats, sweep: Floats
) -> None:
    """Carry out some steps of the program on one board."""
    places, tables, length = shared.places, shared.tables, shared.places.own.shape[2]
    traverser, opponent, mode = to_int64(task["traverser"]), 1 - to_int64(task["traverser"]), task["mode"]
    own_count, opposing_count = places.counts[board, traverser], places.counts[board, opponent]
    own_width, opposing_width = own_count + -own_count % LANES, opposing_count + -opposing_count % LANES
    ties = places.ties[board, : places.groups[board]]
    opposing = places.hands[board, opponent, : to_int64(ties[-1]["hands"][opponent]) if len(ties) else 0]
    order = BoardOrder(traverser, places.own[board, traverser, :own_count], opposing, opposing_count, ties)
    batches, weights = shared.program.batches, tables.regrets if mode == UPDATE else tables.average
    for step in shared.program.steps[first:end]:
        kind, number, actions = step["kind"], to_int64(step["number"]), to_int64(step["actions"])
        vector, children = step["vector"] * length, step["children"] * length
        if kind == steps.SPLIT:
            entries = tables.starts[board, opponent] + number * opposing_width
            at = Operands(entries, vector, children, length, opposing_width)
            if mode == UPDATE:
                decay = Decay(task["average_discount"], to_int64(task["average_dither"]))
                updates.split_and_average(tables.regrets, tables.average, decay, vectors, at, actions)
            else:
                updates.split_by_average(tables.average, vectors, at, actions)
        elif kind == steps.ADD:
            updates.add_values(vectors, Operands(0, vector, children, length, own_width), actions)
        elif kind == steps.CHOOSE:
            at = Operands(tables.starts[board, traverser] + number * own_width, vector, children, length, own_width)
            shifts = Shifts(step["facing"] * length, shared.program.shifts[step["shifts"] :])
            if mode == UPDATE:
                decay = Decay(task["regret_discount"], to_int64(task["regret_dither"]))
                updates.update_regrets(tables.regrets, decay, vectors, at, shifts, actions)
            elif mode == BEST_RESPONSE:
                updates.take_best(tables.average, tables.locks, step["locked"] != 0, vectors, at, shifts, actions)
            else:
                if mode == FILL_GAPS:
                    updates.fill_gaps(tables.average, tables.trace, vectors, at, shifts, actions)
                updates.follow_average(tables.average, vectors, at, shifts, actions)
        elif kind == steps.ENTER:
            in_parent = places.in_parent[board, opponent]
            crossing.enter(links.entering[number * length :], in_parent, opposing_count, vectors[vector:], length)
        elif kind == steps.REPORT:
            shares, in_parent = places.share[board, traverser], places.in_parent[board, traverser]
            block = links.reported[number * length :]
            crossing.report(vectors[vector:], length, own_count, shares, in_parent, block, sweep)
        elif kind == steps.LEAVE:
            numbers = batches[step["vector"]]["reach"]
            crossing.leave(vectors, numbers, length, opposing_count, links.leaving[number * length :])
        elif kind == steps.RETURN:
            numbers = batches[step["vector"]]["value"]
            crossing.come_back(links.returning[number * length :], own_count, vectors, numbers, length)
        else:
            own, opposed = step["own_row"] * own_width, step["opposing_row"] * opposing_width
            starts = tables.starts[board]
            upcoming = Upcoming(weights, tables.average, starts[traverser] + own, starts[opponent] + opposed)
            evaluate_terminals(batches[number], to_int64(kind), order, vectors, length, sweep, upcoming)
            if task["recounts"]:
                recount_blocked(batches[number], order, vectors, length, sweep)


@inline
def _clear(values: Floats) -> None:
    for place in range(0, len(values), LANES):
        store(values, place, filled(0.0, EIGHT))


@inline
def _accumulate(values: Floats, sums: Floats) -> None:
    for place in range(0, len(values), LANES):
        store(sums, place, load(sums, place, EIGHT) + load(values, place, EIGHT))


@inline
def _restore_locks(tables: RangeTables) -> None:
    """Updates know nothing of locks: a locked hand's entries are simply set back to its strategy after each pass."""
    for index in range(len(tables.locked_entries)):
        entry = unsigned(tables.locked_entries[index])
        tables.regrets[entry], tables.average[entry] = tables.trembling_shares[index], tables.locked_shares[index]
