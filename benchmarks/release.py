"""Both solvers on one thread, in turns with the last release. It needs the repository's history."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.report import Row
from benchmarks.spots import SPOT, TURN
from benchmarks.throughput import SIZES, full_history
from benchmarks.turns import ROOT, benchmark_tree, compare

RELEASE = "144a563"

# Both versions run these, each with its own names. Each line of input asks for one more turn, which prints a rate.
_MCCFR = """
import json, sys, time
from {abstraction}.cache import obtain_buckets
from {mccfr}.solver import new_solver
from trainer.config import Config

config = Config.model_validate(json.loads(sys.argv[1]))
solver = new_solver(config, obtain_buckets(config.game, config.abstraction, threads=1).buckets, 1)
for _ in sys.stdin:
    nodes, began = solver.{totals}.nodes, time.process_time()
    solver.run(solver.iteration + 48)
    print((solver.{totals}.nodes - nodes) / (time.process_time() - began), flush=True)
"""
_SPOT = """
import sys, time
from trainer.config.spot import load_spot
from {range_solver}.in_memory import solve_in_memory
from {range_solver}.layout import Layout
from {range_solver}.{from_config} import spot_subgame

subgame, settings = spot_subgame(load_spot(sys.argv[1], sys.argv[2:]))
solve_in_memory(Layout(subgame), type(settings)(max_iterations=1, table_bits=settings.table_bits), 1)
for _ in sys.stdin:
    began = time.process_time()
    solve_in_memory(Layout(subgame), settings, 1)
    print(60 / (time.process_time() - began), flush=True)
"""
_OUR_NAMES = {
    "abstraction": "trainer.blueprint.abstraction",
    "mccfr": "trainer.blueprint.mccfr",
    "totals": "totals",
    "range_solver": "trainer.range_solver",
    "from_config": "from_config",
}
_THEIR_NAMES = {
    "abstraction": "trainer.abstraction",
    "mccfr": "trainer.solver",
    "totals": "effort",
    "range_solver": "trainer.postflop",
    "from_config": "spots",
}
_SPOTS = {
    "A turn with full ranges": (7, [f"spot.board={TURN}", "spot.oop=any", "spot.ip=any"]),
    "A turn with narrow ranges": (7, []),
    "A flop with narrow ranges": (3, ["spot.board=Qh7h2c", "spot.stack=180"]),
}
_MCCFR_ROUNDS = 41


def unpack_release(folder: str) -> bool:
    """False if this checkout lacks the commit."""
    archive = subprocess.run(["git", "archive", RELEASE, "trainer"], cwd=ROOT, capture_output=True, check=False)
    if not archive.returncode:
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return not archive.returncode


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        if not unpack_release(folder):
            yield Row(f"Speed against {RELEASE}", "skipped", "this checkout lacks that commit")
            return
        for name, (rounds, keys) in _SPOTS.items():
            rates = _in_turns(Path(folder), rounds, _SPOT, str(SPOT), *keys)
            yield compare(f"{name}, against {RELEASE}", *rates, "solves a minute")
        trees = {"the baseline's": full_history(SIZES), "the benchmark": benchmark_tree("training.coarse_start=false")}
        for name, config in trees.items():
            text = config.model_dump_json(by_alias=True, exclude_unset=True)
            rates = _in_turns(Path(folder), _MCCFR_ROUNDS, _MCCFR, text)
            yield compare(f"MCCFR on {name} tree, against {RELEASE}", *rates, "M nodes/s", 1e6)


def _in_turns(release: Path, rounds: int, program: str, *arguments: str) -> tuple[list[float], list[float]]:
    with (
        started(ROOT, program.format_map(_OUR_NAMES), arguments) as ours,
        started(release, program.format_map(_THEIR_NAMES), arguments) as theirs,
    ):
        rates = [(_turn(ours), _turn(theirs)) for _ in range(rounds)]
    return [now for now, _ in rates], [then for _, then in rates]


def started(folder: Path, program: str, arguments: tuple[str, ...]) -> subprocess.Popen[str]:
    """`-c` puts the folder first on Python's path."""
    pipe = subprocess.PIPE
    return subprocess.Popen([sys.executable, "-c", program, *arguments], cwd=folder, stdin=pipe, stdout=pipe, text=True)


def _turn(process: subprocess.Popen[str]) -> float:
    assert process.stdin
    assert process.stdout
    print(file=process.stdin, flush=True)
    return float(process.stdout.readline())
