"""One thread's part in the iterations. It stays in compiled code until it is told to stop."""

from time import CLOCK_MONOTONIC
from typing import NamedTuple

import numpy as np

from trainer.blueprint.abstraction.buckets import Buckets
from trainer.blueprint.mccfr.deals import BATCH, Deals, deal_batch
from trainer.blueprint.mccfr.log import Cursor, Logs, apply_shard, bin_by_shard, empty_cursor, half_full
from trainer.blueprint.mccfr.queues import Traversal, TreeTables
from trainer.blueprint.mccfr.schedule import IterationSettings, Schedule, settings_at
from trainer.blueprint.mccfr.traversal import OUT_OF_ROOM, traverse_batch
from trainer.kernel import inline, kernel
from trainer.kernel.arrays import Ints, Structs
from trainer.kernel.intrinsics import atomic_add, atomic_read, clock_ns, nap, spin_hint, yield_cpu

# Places in `SharedState.signals`, each on cache lines of its own.
_APART = 16
ITERATION, LAST, PAUSE, ABORT, OVERFLOW, BROKEN, _ARRIVED, _RELEASED, _CLAIMED = range(0, 9 * _APART, _APART)
SIGNALS = _CLAIMED + 2 * _APART  # even and odd iterations count their claimed chunks apart

_SPIN_NS = 500_000
_LARGEST_CHUNK = 2 * BATCH

TOTALS = np.dtype(
    {"names": ["nodes", "traverse_ns", "apply_ns", "wait_ns"], "formats": ["i8"] * 4, "itemsize": 8 * _APART}
)


class SharedState(NamedTuple):
    """What the workers share."""

    signals: Ints
    chunk_starts: Ints  # [chunk] its first sample, and one more for the end
    logs: Logs
    totals: Structs  # [worker]
    crowded: bool  # more workers than cores


class WorkerScratch(NamedTuple):
    deals: Deals
    traversal: Traversal


def chunk_starts(samples: int, workers: int) -> Ints:
    """Large chunks first, for few claims, and ever smaller ones after, so that the workers finish together."""
    starts = [0]
    while left := samples - starts[-1]:
        smallest = min(left, max(1, samples // (64 * workers)))
        starts.append(starts[-1] + min(max(left // (2 * workers), smallest), _LARGEST_CHUNK))
    return np.array(starts)


@kernel
def work(
    tables: TreeTables, buckets: Buckets, schedule: Schedule, shared: SharedState, worker: int, scratch: WorkerScratch
) -> None:
    """Iterate up to `signals[LAST]`. An iteration that is aborted, or overflows a log, changes nothing."""
    signals, totals, chunks = shared.signals, shared.totals[worker], len(shared.chunk_starts) - 1
    iteration = atomic_read(signals, ITERATION)
    while iteration < atomic_read(signals, LAST):
        started = clock_ns(CLOCK_MONOTONIC)
        settings, claimed = settings_at(schedule, iteration), _CLAIMED + iteration % 2 * _APART
        cursor, nodes = empty_cursor(shared.logs, worker), 0
        # A worker that runs ahead of the others stops at half a log, which bounds the memory of them all.
        while not (half_full(shared.logs, worker, cursor) or atomic_read(signals, ABORT)):
            chunk = atomic_add(signals, claimed, 1)
            if chunk >= chunks:
                break
            visited, cursor = traverse_chunk(tables, buckets, settings, shared, chunk, worker, cursor, scratch)
            if visited == OUT_OF_ROOM:
                atomic_add(signals, OVERFLOW, 1)
                break
            nodes += visited
        bin_by_shard(shared.logs, worker, cursor.entry, tables.width)
        traversed = clock_ns(CLOCK_MONOTONIC)
        if not _wait_for_all(shared) or atomic_read(signals, OVERFLOW) or atomic_read(signals, claimed) < chunks:
            return

        released = clock_ns(CLOCK_MONOTONIC)
        apply_shard(shared.logs, worker, shared.chunk_starts, settings, tables.table, tables.width)
        iteration += 1
        if worker == 0:
            signals[_CLAIMED + iteration % 2 * _APART] = 0
            signals[ITERATION] = iteration
            if atomic_read(signals, PAUSE):
                signals[LAST] = iteration
        applied = clock_ns(CLOCK_MONOTONIC)
        if not _wait_for_all(shared):
            return
        totals["nodes"] += nodes
        totals["traverse_ns"] += traversed - started
        totals["apply_ns"] += applied - released
        totals["wait_ns"] += released - traversed + clock_ns(CLOCK_MONOTONIC) - applied


@kernel
def traverse_chunk(
    tables: TreeTables,
    buckets: Buckets,
    settings: IterationSettings,
    shared: SharedState,
    chunk: int,
    worker: int,
    cursor: Cursor,
    scratch: WorkerScratch,
) -> tuple[int, Cursor]:
    nodes, end = 0, shared.chunk_starts[chunk + 1]
    shared.logs.takers[chunk] = worker
    for first in range(shared.chunk_starts[chunk], end, BATCH):
        count = min(BATCH, end - first)
        deal_batch(buckets, settings, first, count, scratch.deals)
        visited, cursor = traverse_batch(
            tables, settings, scratch.deals, first, count, scratch.traversal, shared.logs, worker, cursor
        )
        if visited == OUT_OF_ROOM:
            return OUT_OF_ROOM, cursor
        nodes += visited
    return nodes, cursor


@inline
def _wait_for_all(shared: SharedState) -> bool:
    """False if a worker has failed or never started, and so will not come."""
    signals, workers = shared.signals, len(shared.totals)
    barrier, place = divmod(atomic_add(signals, _ARRIVED, 1), workers)
    if place == workers - 1:
        atomic_add(signals, _RELEASED, 1)
    patience = clock_ns(CLOCK_MONOTONIC) + _SPIN_NS
    while atomic_read(signals, _RELEASED) <= barrier:
        if atomic_read(signals, BROKEN):
            return False
        if shared.crowded:  # the thread that we wait for may need this core
            yield_cpu()
        elif clock_ns(CLOCK_MONOTONIC) < patience:
            spin_hint()
        else:  # not a yield, which on a busy machine gives away a whole time slice
            nap()
    return True
