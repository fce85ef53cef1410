"""What a quick flop gives away. It takes about 40 minutes of CPU time and 9 GB, and so is not part of `make bench`.

    python -m benchmarks.flop_loss runs/quickstart [SPOT…]

*Flop loss:* lock one player's whole flop to the quick strategy, and solve the rest exactly, in the spot's real tree.
Do the same for the other player. The loss is the mean of what their opponents gain, in percent of the pot. The game's
value cancels out of that mean, so the free game is never solved. Best responses to the two solves bound the loss.
"""

import dataclasses
import statistics
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.report import Row, hardware
from benchmarks.spots import SPOT
from trainer.api.load import load_player
from trainer.config.spot import load_spot
from trainer.machine import usable_threads
from trainer.range_solver.from_config import run_subgame, spot_subgame
from trainer.range_solver.in_memory import solve_in_memory
from trainer.range_solver.layout import Layout
from trainer.range_solver.lookup import BoardReader
from trainer.range_solver.result import SolverOutput
from trainer.range_solver.solver import RangeSolver
from trainer.range_solver.subgame import Lock, Settings, Subgame

ITERATIONS = 200  # with fewer, the opponent has not yet found all of its gain

_RUNS_SPOTS = {"3-bet": ("Kh8h3c", "r6r18c/"), "4-bet": ("Th9c5d", "r6r18r40c/"), "monotone": ("Ah8h5h", "r4r12r26c/")}
_TWO_SIZES = {
    "bet_sizes": "{flop: {bet: [33%, 100%], raise: [75%]}, default: {bet: [50%, 100%], raise: [75%]}}",
    "max_raises_per_street": 2,
}
_THREE_BET = {
    "oop": "99+,AJs+,KQs,A5s,A4s,76s,AQo+",
    "ip": "QQ-66,AQs-ATs,KJs+,QJs,JTs,T9s,98s,AQo",
    "pot": 200,
    "stack": 900,
}
_EARLY_OPEN = {"oop": "77+,ATs+,A5s,KTs+,QJs,JTs,AJo+,KQo", "ip": "JJ-22,AQs-ATs,KJs+,QJs,JTs,T9s,98s,87s,AQo"}
_ONE_SIZE = {"bet_sizes": "{bet: [66%], raise: [100%]}", "max_raises_per_street": 2}
# What differs from the shipped turn, whose ranges are wide.
_WRITTEN_SPOTS: dict[str, dict[str, object]] = {
    "shallow": {"board": "Js6d2d", "pot": 80, "stack": 460, **_ONE_SIZE},
    "deep": {"board": "Qh7c2d", "pot": 60, "stack": 970, **_ONE_SIZE},
    "narrow-wet": {"board": "9h8h6c", **_THREE_BET, **_TWO_SIZES},
    "narrow-paired": {"board": "Ks7c7d", **_THREE_BET, **_TWO_SIZES},
    "narrow-deep": {"board": "Ad7c2s", "pot": 60, "stack": 970, **_EARLY_OPEN, **_TWO_SIZES},
}
NAMES = (*_RUNS_SPOTS, *_WRITTEN_SPOTS)


class Loss(NamedTuple):
    percent: float
    least: float
    most: float


def flop_loss(result: SolverOutput, iterations: int, threads: int = 1) -> Loss:
    """Of any result's first street. The spot must have no rake and no locks."""
    subgame, decisions = result.layout.subgame, result.layout.streets[0].decisions
    reader, pot, evs = BoardReader(result, subgame.board), subgame.start.pot, np.zeros(3)
    for seat in range(2):
        own = {history: node for history, node in decisions.items() if node.state.player == seat}
        locks = tuple(Lock(history, (), tuple(node.actions), reader.strategy(node)) for history, node in own.items())
        with RangeSolver(Layout(dataclasses.replace(subgame, locks=locks, quick=False)), threads) as solver:
            solver.iterate(iterations)
            least, most = pot - solver.best_response_ev(seat), solver.best_response_ev(1 - seat)
            evs += solver.evaluate(1 - seat)[0], least, most
        del solver  # before the next takes its memory
    return Loss(*(50 * (evs - pot) / pot).tolist())


def measure(run: str, names: Sequence[str]) -> Iterator[Row]:
    losses = []
    for name in names:
        subgame, settings = _spot(run, name)
        result = solve_in_memory(Layout(subgame), settings, usable_threads())
        loss = flop_loss(result, ITERATIONS, usable_threads())
        losses.append(loss.percent)
        detail = f"{max(loss.least, 0):.2f} to {loss.most:.2f}; {result.iterations} iterations"
        yield Row(f"Flop loss, {name}", f"{loss.percent:.2f}%", detail)
    yield Row("The mean", f"{statistics.mean(losses):.2f}%", f"and the worst {max(losses):.2f}%")


def _spot(run: str, name: str) -> tuple[Subgame, Settings]:
    keys = [f"spot.{key}={value}" for key, value in {"quick": True, **_WRITTEN_SPOTS.get(name, {})}.items()]
    if name in _WRITTEN_SPOTS:
        return spot_subgame(load_spot(SPOT, keys))
    strategy = load_player(run)
    return run_subgame(strategy, strategy._game, *_RUNS_SPOTS[name], load_spot({}, keys, for_run=True))


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(NAMES):
        print(f"Give the quickstart's run, and any of {', '.join(NAMES)}.", file=sys.stderr)
        sys.exit(2)
    print(hardware())
    for row in measure(sys.argv[1], sys.argv[2:] or NAMES):
        print(row, flush=True)
