"""Nodes a second, beside `baseline.c` on the same tree."""

import gc
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.report import Row
from benchmarks.turns import TREE_BUCKETS, compare
from trainer.blueprint.abstraction.cache import obtain_buckets
from trainer.blueprint.mccfr.solver import Solver, new_solver
from trainer.config import Config
from trainer.machine import describe_bytes, usable_memory, usable_threads
from trainer.planning.memory import sizes_of
from trainer.threads import map_on_threads

SECONDS = 3
ROUNDS, LARGE_ROUNDS = 5, 3
SHORT_ROUNDS, SHORT_ITERATIONS = 21, 48
SIZES, LARGE_SIZES = (0.5, 1.0), (0.33, 0.5, 1.0, 2.0)
_UNIT = "M nodes/s"


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        baseline = Path(folder) / "baseline"
        source = Path(__file__).with_name("baseline.c")
        subprocess.run(["cc", "-O3", "-march=native", source, "-o", baseline, "-lm"], check=True)
        rounds = [(_baseline_rate(baseline, SIZES), _our_rate(SIZES)) for _ in range(ROUNDS)]
        theirs, ours = zip(*rounds, strict=True)
        yield compare("Nodes a second on one thread, against baseline.c", ours, theirs, _UNIT, 1e6)
        yield _with_large_tables(baseline)
    yield from _two_threads()


def full_history(sizes: Sequence[float]) -> Config:
    """The game that `baseline.c` plays. A coarse start would touch only a part of the tables, and flatter us."""
    game = {"bet_sizes": sizes, "max_raises_per_street": 3, "history": "full"}
    training = {"iterations": 10**9, "mccfr_samples": 2000, "pruning": False, "coarse_start": False}
    return Config.model_validate({"game": game, "abstraction": TREE_BUCKETS, "training": training})


def _with_large_tables(baseline: Path) -> Row:
    needs = sizes_of(full_history(LARGE_SIZES), 1)
    name = f"The same with {describe_bytes(needs.table_bytes)} of tables"
    if needs.memory_bytes > usable_memory():
        return Row(name, "skipped", f"needs {describe_bytes(needs.memory_bytes)} of memory")
    rounds = [(_baseline_rate(baseline, LARGE_SIZES), _our_rate(LARGE_SIZES)) for _ in range(LARGE_ROUNDS)]
    theirs, ours = zip(*rounds, strict=True)
    return compare(name, ours, theirs, _UNIT, 1e6)


def _baseline_rate(program: Path, sizes: Sequence[float]) -> float:
    gc.collect()  # our last tables must be gone before the baseline makes its own
    result = json.loads(subprocess.check_output([program, str(SECONDS), *map(str, sizes)]))
    ours = sizes_of(full_history(sizes), 1)
    assert (result["decision_nodes"], result["table_slots"]) == (ours.decision_nodes, ours.table_slots), (result, ours)
    return float(result["nodes"] / result["train_seconds"])


def _our_rate(sizes: Sequence[float]) -> float:
    solver, began = _solver(sizes, 1), time.perf_counter()
    solver.run(10**9, lambda: time.perf_counter() - began > SECONDS)
    return solver.totals.nodes / (time.perf_counter() - began)


def _two_threads() -> Iterator[Row]:
    """Two solvers that share nothing show what the machine's two cores can give."""
    alone, apart, together = [_solver(SIZES, 1)], [_solver(SIZES, 1), _solver(SIZES, 1)], [_solver(SIZES, 2)]
    rounds = [[_short_turn(solvers) for solvers in (alone, apart, together)] for _ in range(SHORT_ROUNDS)]
    one, unrelated, two = zip(*rounds, strict=True)
    yield compare("Two threads, against one", two, one, _UNIT, 1e6)
    yield _where_the_time_goes(alone[0], together[0])
    yield compare("Two unrelated solvers at once, against one", unrelated, one, _UNIT, 1e6)
    yield compare("Two threads, against two unrelated solvers", two, unrelated, _UNIT, 1e6)


def _where_the_time_goes(one: Solver, two: Solver) -> Row:
    """Both have done the very same iterations."""
    alone, together = (solver.totals.traverse_seconds + solver.totals.apply_seconds for solver in (one, two))
    waiting = two.totals.wait_seconds / (together + two.totals.wait_seconds)
    return Row("Their working time, against one's", f"{together / alone:.2f}×", f"and {waiting:.0%} at the barriers")


def _short_turn(solvers: Sequence[Solver]) -> float:
    before, began = sum(solver.totals.nodes for solver in solvers), time.perf_counter()
    map_on_threads(lambda solver: solver.run(solver.iteration + SHORT_ITERATIONS), solvers, len(solvers))
    return (sum(solver.totals.nodes for solver in solvers) - before) / (time.perf_counter() - began)


def _solver(sizes: Sequence[float], threads: int) -> Solver:
    config = full_history(sizes)
    buckets = obtain_buckets(config.game, config.abstraction, threads=usable_threads()).buckets
    return new_solver(config, buckets, threads)
