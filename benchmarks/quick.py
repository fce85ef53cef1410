"""The time and memory of quick flops, as whole commands: `python -m benchmarks.quick runs/quickstart`."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks.report import Row, hardware
from benchmarks.turns import ROOT
from trainer.machine import describe_bytes

SPOTS = (("Qh7c2d", "r6c/"), ("Qh7c2d", "r6r18c/"), ("Kh8h3c", "r6r18c/"))
ROUNDS = 5
_REPORTING_ITS_PEAK = """
from trainer import cli, machine
assert not cli._run()
print(machine.peak_memory())
"""


def measure(run: str) -> Iterator[Row]:
    _solve(run, *SPOTS[-1])  # fills the cache of compiled code
    rounds = [[_solve(run, *spot) for spot in SPOTS] for _ in range(ROUNDS)]
    for (board, history), figures in zip(SPOTS, zip(*rounds, strict=True), strict=True):
        solve, whole, peak = map(statistics.median, zip(*figures, strict=True))
        detail = f"the whole command {whole:.1f} s, in {describe_bytes(int(peak))}"
        yield Row(f"A quick flop, {board} after {history}", f"{solve:.1f} s", detail)


def _solve(run: str, board: str, history: str) -> tuple[float, float, float]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--board", board, "--history", history, "--quick", "--json", "-o", f"{folder}/flop.solution"]
        command, began = [sys.executable, "-c", _REPORTING_ITS_PEAK, "solve", run, *options], time.perf_counter()
        printed = subprocess.check_output(command, cwd=ROOT, stderr=subprocess.DEVNULL, text=True)
        seconds = time.perf_counter() - began
    *summary, peak = printed.splitlines()
    return json.loads("".join(summary))["solve_seconds"], seconds, int(peak)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        print("Give the quickstart's run.", file=sys.stderr)
        sys.exit(2)
    print(hardware())
    for row in measure(sys.argv[1]):
        print(row, flush=True)
