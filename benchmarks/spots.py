"""The range solver's time to 0.5% of the pot, beside `spot_baseline.c` on the same spot."""

import dataclasses
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.report import Row
from benchmarks.start import seconds_until_reached
from benchmarks.turns import ROOT, compare
from trainer.config.spot import load_spot
from trainer.machine import describe_bytes
from trainer.range_solver.from_config import spot_subgame
from trainer.range_solver.layout import Layout
from trainer.range_solver.sizing import table_bytes
from trainer.range_solver.solver import RangeSolver
from trainer.range_solver.stopping import iterate_to_target
from trainer.range_solver.subgame import Settings, Subgame
from trainer.threads import map_on_threads

FLOP, TURN, RIVER = "Qh7c2d", "Qh7c2dTs", "Qh7c2dTs4c"
ROUNDS = {RIVER: 31, TURN: 3}
SHORT_ROUNDS, SHORT_ITERATIONS, STARTS = 21, 10, 5
SPOT = ROOT / "configs" / "spots" / "turn.yaml"
SETTINGS = Settings(target_percent=0.5)
_STEP = 5
# The real command, except that it leaves after one iteration.
_SOLVE = """
import os
from trainer.cli import main
from trainer.range_solver.solver import RangeSolver

def first_iteration(solver, _, iterate=RangeSolver.iterate):
    iterate(solver, 1)
    print("reached", flush=True)
    os._exit(0)

RangeSolver.iterate = first_iteration
main()
"""


class Timing(NamedTuple):
    iterations: int
    solve_seconds: float  # iterations and checks
    whole_seconds: float  # with the tree, the order of hands and the tables


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        baseline, source = Path(folder) / "spot_baseline", Path(__file__).with_name("spot_baseline.c")
        subprocess.run(["cc", "-O3", "-march=native", "-ffast-math", source, "-o", baseline, "-lm"], check=True)
        for street, board in (("river", RIVER), ("turn", TURN)):
            yield from _against_baseline(baseline, street, board)
    yield from _two_threads()
    yield _short_tables()
    for board, ranges in ((RIVER, "any"), (RIVER, ""), (TURN, "any"), (TURN, ""), (FLOP, "")):
        layout = Layout(_subgame(board, ranges))
        full, short = (table_bytes(layout, dataclasses.replace(SETTINGS, table_bits=bits)) for bits in (32, 16))
        name = f"Tables of {board}, {'full' if ranges else 'narrow'} ranges"
        yield Row(name, describe_bytes(full), f"{describe_bytes(short)} with 16 bits")
    starts = [seconds_until_reached(_SOLVE, "solve", "-c", str(SPOT)) for _ in range(1 + STARTS)][1:]
    spread = f"{min(starts):.2f} to {max(starts):.2f}"
    yield Row("Warm start of a solve, to its first iteration", f"{statistics.median(starts):.2f} s", spread)


def _subgame(board: str, ranges: str = "any") -> Subgame:
    """With no ranges, those of the shipped spot."""
    overrides = [f"spot.board={board}", *(f"spot.{player}={ranges}" for player in ("oop", "ip") if ranges)]
    return spot_subgame(load_spot(SPOT, overrides))[0]


def _against_baseline(program: Path, street: str, board: str) -> Iterator[Row]:
    subgame = _subgame(board)
    own_iterations = _solve(subgame).iterations
    iterations = _iterations_needed(program, board, own_iterations)
    theirs, ours = zip(
        *((_baseline(program, board, iterations)["solve_seconds"], _solve(subgame)) for _ in range(ROUNDS[board])),
        strict=True,
    )
    name = f"Speed on the {street}, against spot_baseline.c"
    yield compare(name, theirs, [each.solve_seconds for each in ours], "ms", 1e-3)
    yield compare("The same, counting our set-up", theirs, [each.whole_seconds for each in ours], "ms", 1e-3)
    yield Row("Iterations", str(own_iterations), f"against {iterations}")


def _solve(subgame: Subgame) -> Timing:
    began = time.process_time()
    with RangeSolver(Layout(subgame)) as solver:
        ready = time.process_time()
        list(iterate_to_target(solver, SETTINGS))
        ended = time.process_time()
    return Timing(solver.iteration, ended - ready, ended - began)


def _baseline(program: Path, board: str, iterations: int) -> dict[str, float]:
    result: dict[str, float] = json.loads(subprocess.check_output([program, board, str(iterations)]))
    return result


def _iterations_needed(program: Path, board: str, guess: int) -> int:
    """The baseline is told when to stop, so it pays for no checks."""

    def reaches(iterations: int) -> bool:
        return _baseline(program, board, iterations)["exploitability_percent"] <= SETTINGS.target_percent

    while reaches(guess - _STEP):
        guess -= _STEP
    while not reaches(guess):
        guess += _STEP
    return guess


def _two_threads() -> Iterator[Row]:
    """Two solvers that share nothing show what the machine's two cores can give."""
    layout = Layout(_subgame(TURN))
    with RangeSolver(layout) as one, RangeSolver(layout) as another, RangeSolver(layout, threads=2) as together:
        teams = ([one], [one, another], [together])
        alone, unrelated, two = zip(*([_rate(team) for team in teams] for _ in range(SHORT_ROUNDS)), strict=True)
    yield compare("Two threads on the turn, against one", two, alone, "iterations/s")
    yield compare("Two unrelated solves at once, against one", unrelated, alone, "iterations/s")


def _short_tables() -> Row:
    layout = Layout(_subgame(TURN))
    with RangeSolver(layout, table_bits=16) as short, RangeSolver(layout) as full:
        rates = [(_rate([short]), _rate([full])) for _ in range(SHORT_ROUNDS)]
    sixteen, thirty_two = zip(*rates, strict=True)
    return compare("16-bit tables on the turn, against 32-bit ones", sixteen, thirty_two, "iterations/s")


def _rate(solvers: list[RangeSolver]) -> float:
    began = time.perf_counter()
    map_on_threads(lambda solver: solver.iterate(SHORT_ITERATIONS), solvers, len(solvers))
    return len(solvers) * SHORT_ITERATIONS / (time.perf_counter() - began)
