"""A model of more threads than this machine has.

One thread does the work of all the simulated workers, with their real chunks, logs, bins and shards, and times each
piece. Each chunk goes to the worker whose clock is earliest, as the atomic counter would have it. What cores cost each
other cannot be timed on one, so it is added at the prices below. Memory bandwidth and NUMA are not modelled.
"""

import statistics
from time import CLOCK_THREAD_CPUTIME_ID
from typing import NamedTuple

import numpy as np

from trainer.blueprint.abstraction.buckets import Buckets
from trainer.blueprint.mccfr.log import Cursor, apply_shard, bin_by_shard, empty_cursor, half_full
from trainer.blueprint.mccfr.queues import TreeTables
from trainer.blueprint.mccfr.schedule import IterationSettings, settings_at
from trainer.blueprint.mccfr.solver import Solver
from trainer.blueprint.mccfr.traversal import OUT_OF_ROOM
from trainer.blueprint.mccfr.worker import SharedState, WorkerScratch, traverse_chunk
from trainer.kernel import kernel
from trainer.kernel.arrays import Ints
from trainer.kernel.intrinsics import clock_ns
from trainer.planning.reference import BARRIER_NS, BIN_NS

CLAIM_NS = 100  # for each chunk, on a counter that all the workers share
_UNTIMED_ITERATIONS = 8  # in which the logs are first touched


class Scaling(NamedTuple):
    workers: int
    efficiency: float  # the share of the workers' time that goes on timed work, of which one thread would have less
    work_seconds: float  # in an iteration, over all the workers
    iteration_seconds: float


class _Clocks(NamedTuple):
    """Nanoseconds, by worker."""

    traversing: Ints
    binning: Ints
    applying: Ints
    chunks: Ints
    cursors: Ints  # [worker, 2]


def model_scaling(solver: Solver, workers: int, iterations: int = 16) -> Scaling:
    """Train for some more iterations as that many workers would, with the very same result.

    The solver must have no refinement of its buckets ahead.
    """
    timed: list[tuple[float, float]] = []
    solver.regroup(workers)
    try:
        while len(timed) < _UNTIMED_ITERATIONS + iterations:
            settings = settings_at(solver.schedule, solver.iteration)
            traversing, binning, applying, chunks = np.zeros((4, workers), np.int64)
            clocks = _Clocks(traversing, binning, applying, chunks, np.zeros((workers, 2), np.int64))
            if not _simulate(solver.tables, solver.buckets, settings, solver.shared, solver.scratch[0], clocks):
                solver.grow_logs()
                continue
            first = clocks.traversing + CLAIM_NS * clocks.chunks + clocks.binning
            span = first.max() + clocks.applying.max() + BIN_NS * (workers - 1) + 2 * BARRIER_NS
            timed.append(((clocks.traversing + clocks.binning + clocks.applying).sum(), span))
            solver.iteration += 1
    finally:
        solver.regroup(solver.threads)
    # An interrupt lengthens one piece, and so a whole modelled iteration. The median leaves those out.
    efficiency = statistics.median(work / (workers * span) for work, span in timed[_UNTIMED_ITERATIONS:])
    work_seconds = statistics.mean(float(work) for work, _ in timed[_UNTIMED_ITERATIONS:]) / 1e9
    return Scaling(workers, float(efficiency), work_seconds, work_seconds / (workers * efficiency))


@kernel
def _simulate(
    tables: TreeTables,
    buckets: Buckets,
    settings: IterationSettings,
    shared: SharedState,
    scratch: WorkerScratch,
    clocks: _Clocks,
) -> bool:
    """False, with the table unchanged, if a log is too small."""
    logs, workers = shared.logs, len(clocks.chunks)
    for worker in range(workers):
        clocks.cursors[worker, 0], clocks.cursors[worker, 1] = empty_cursor(logs, worker)
    for chunk in range(len(shared.chunk_starts) - 1):
        worker = int(clocks.traversing.argmin())
        cursor, began = Cursor(clocks.cursors[worker, 0], clocks.cursors[worker, 1]), clock_ns(CLOCK_THREAD_CPUTIME_ID)
        if half_full(logs, worker, cursor):
            return False
        nodes, cursor = traverse_chunk(tables, buckets, settings, shared, chunk, worker, cursor, scratch)
        clocks.traversing[worker] += clock_ns(CLOCK_THREAD_CPUTIME_ID) - began
        clocks.chunks[worker] += 1
        clocks.cursors[worker, 0], clocks.cursors[worker, 1] = cursor
        if nodes == OUT_OF_ROOM:
            return False
    for worker in range(workers):
        began = clock_ns(CLOCK_THREAD_CPUTIME_ID)
        bin_by_shard(logs, worker, clocks.cursors[worker, 0], tables.width)
        clocks.binning[worker] = clock_ns(CLOCK_THREAD_CPUTIME_ID) - began
    for shard in range(workers):
        began = clock_ns(CLOCK_THREAD_CPUTIME_ID)
        apply_shard(logs, shard, shared.chunk_starts, settings, tables.table, tables.width)
        clocks.applying[shard] = clock_ns(CLOCK_THREAD_CPUTIME_ID) - began
    return True
