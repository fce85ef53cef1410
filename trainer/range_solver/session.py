"""One attempt at a solve: the memory check, checkpoints, requests to stop, and the solution's file."""

import contextlib
import logging
import math
import time
from collections.abc import Callable
from typing import NoReturn

from trainer.errors import DamagedError, StoppedError, StorageError
from trainer.jobs.context import current
from trainer.machine import describe_bytes
from trainer.range_solver.card_removal import require_compatible
from trainer.range_solver.checkpoint import SolvePosition, load_tables, save_tables
from trainer.range_solver.description import identify
from trainer.range_solver.layout import Layout
from trainer.range_solver.result import SolverOutput
from trainer.range_solver.saving import StoredFile, save_solution, waiting_result
from trainer.range_solver.sizing import require_memory
from trainer.range_solver.solution import Solution
from trainer.range_solver.solver import RangeSolver
from trainer.range_solver.stopping import BestStrategy, iterate_to_target
from trainer.range_solver.subgame import Settings, Subgame
from trainer.storage import Store
from trainer.storage.cache import CacheStore
from trainer.units import counted, duration

log = logging.getLogger(__name__)


def solve_subgame(
    subgame: Subgame,
    settings: Settings,
    *,
    threads: int,
    checkpoint: StoredFile | None = None,
    output: StoredFile | Callable[[float], StoredFile | None] | None = None,
    force: bool = False,
    by_symmetry: bool = True,
) -> Solution:
    """Go on from the checkpoint, if there is one. By default it lies in the cache folder.

    `output` may be chosen at the end, by the seconds that the solve took. `force` gives up another spot's checkpoint.
    """
    layout, context = Layout(subgame, by_symmetry), current()
    require_compatible(layout.deck, subgame.ranges)
    memory = require_memory(layout, settings, threads)
    spot, cache = identify(subgame, settings.table_bits), CacheStore("solves")
    # The user never named these files, so a solve with another target must not take them up.
    own_name = f"{spot}-{settings.target_percent!r}-{settings.max_iterations}"
    store, name = checkpoint or (cache, f"{own_name}.ckpt")
    spare = cache, f"{own_name}-{settings.saved_streets}.solution"

    def solve(solver: RangeSolver) -> tuple[SolverOutput, float]:
        best = BestStrategy(solver, settings)
        position = load_tables(store, name, spot, solver, best, force)
        if not context.heading:  # one of many has been announced with the rest
            size = f"{layout.decisions:,} decisions, about {describe_bytes(memory)} of memory"
            manner = " approximately" * subgame.is_approximate
            log.info(f"Solving{manner} on {counted(solver.threads, 'thread')}: {size}.")
        if position:
            log.info(f"Resuming at iteration {position.iteration:,}.")
        position = position or SolvePosition(spot=spot, iteration=0, last_check=None, solve_seconds=0)
        best.consider(position.last_check)
        seconds, began, has_failed_to_save = position.solve_seconds, time.perf_counter(), False
        has_measured = False
        for check in iterate_to_target(solver, settings, position.last_check):
            if check and not math.isfinite(check.exploitability_percent):
                raise DamagedError(f"{store.location}/{name} led to figures that are no numbers", "delete it")
            best.consider(check)
            if solver.iteration and not context.root.has_unsaved_work:  # until now, it may have been compiling
                saving.enter_context(context.saving_on_stop())
            unsaved_seconds = time.perf_counter() - began
            seconds = position.solve_seconds + unsaved_seconds
            text = f"{counted(solver.iteration, 'iteration')} in {duration(seconds)}"
            if check and not subgame.is_approximate:
                text += f", exploitability {check.exploitability_percent:.3g}% (target {settings.target_percent:g}%)"
            context.progress(text, at_once=bool(check) and not (has_measured or context.heading))
            has_measured |= bool(check)
            stopping = bool(context.reason)
            if stopping or unsaved_seconds >= settings.checkpoint_seconds:
                position = SolvePosition(spot=spot, iteration=solver.iteration, last_check=check, solve_seconds=seconds)
                if stopping:
                    _save_and_stop(store, name, position, solver, best)
                try:
                    save_tables(store, name, position, solver, best)
                except StorageError as error:
                    if not has_failed_to_save:
                        log.info(f"The checkpoint could not be saved, and the solve goes on: {error}")
                    has_failed_to_save = True
                began = time.perf_counter()
        return best.finish(), seconds

    with contextlib.ExitStack() as saving:
        if done := waiting_result(spare):
            log.info("This spot is solved already, and only has to be saved.")
        else:
            with RangeSolver(layout, threads, settings.table_bits) as solver:
                done = solve(solver)
        result, seconds = done
        return save_solution(result, seconds, output(seconds) if callable(output) else output, spare, (store, name))


def _save_and_stop(
    store: Store, name: str, position: SolvePosition, solver: RangeSolver, best: BestStrategy
) -> NoReturn:
    cause, work = f"stopped ({current().reason})", counted(solver.iteration, "iteration")
    try:
        save_tables(store, name, position, solver, best)
    except StorageError as error:
        if not isinstance(store, CacheStore):
            raise
        raise StoppedError(cause, f"the cache did not keep the {work} ({error.cause}): {error.remedy}") from error
    raise StoppedError(cause, f"the work of {work} is saved in {store.location}/{name}")
