"""One attempt at a run, from claiming it to the last checkpoint."""

import logging
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from trainer.blueprint.mccfr.solver import WorkTotals
from trainer.blueprint.mccfr.tuning import new_manifest
from trainer.blueprint.strategy import Strategy
from trainer.config import Config
from trainer.errors import TrainerError
from trainer.jobs.host import Host
from trainer.jobs.runner import Runner, SupersededError
from trainer.machine import usable_memory
from trainer.planning.measuring import next_check, next_snapshot
from trainer.planning.memory import require_cheap_target, require_fit, sizes_of
from trainer.runs.attempts import Attempt, Point, Status
from trainer.runs.checkpoints import load_newest, read_manifest
from trainer.runs.evaluations import Evaluation
from trainer.runs.manifest import MANIFEST, Manifest
from trainer.runs.origin import newest_origin
from trainer.storage import Store
from trainer.training.advice import advice
from trainer.training.progress import Phase, Progress, Rate, RegretSignal
from trainer.training.strength import keep_snapshot, measure
from trainer.training.tables import Tables
from trainer.training.untrained import untrained_shares

if TYPE_CHECKING:
    from trainer.training.metrics import Metrics

log = logging.getLogger(__name__)

_RETRY_SAVE_SECONDS = 30.0
_FINAL_SAVE_PAUSES = (1, 4)  # seconds between tries, each of which the store itself retries


class Outcome(NamedTuple):
    status: Status
    reason: str
    iterations: int
    digest: str | None  # None when the run was stopped before it had any tables
    nodes: int
    train_seconds: float
    strategy: Strategy | None  # None when this attempt was stopped before it had loaded them
    untrained_share: float | None = None  # both are None too when it was interrupted
    untrained_share_in_self_play: float | None = None


class Session:
    """When its context stops, it saves and returns."""

    def __init__(
        self,
        config: Config,
        store: Store,
        *,
        threads: int,
        shared_buckets: Sequence[Store] = (),
        host: Host | None = None,
        metrics: "Metrics | None" = None,
    ) -> None:
        self._started = self._saved_at = time.monotonic()
        self._store, self._threads, self._shared_buckets, self._metrics = store, threads, shared_buckets, metrics
        self.sizes = sizes_of(config, threads)
        require_cheap_target(config)  # first, since its checks count towards the size
        require_fit(config, self.sizes, usable_memory())
        self._manifest = _open_run(store, config)
        self.config = config = self._manifest.resumed_with(config, store.location)
        self._tables: Tables | None = None
        self._rate, self._signal = Rate(), RegretSignal(config.game.unit)
        self._prepare_seconds = self._train_seconds = self._save_seconds = 0.0
        self._save_due = float("inf")
        self._runner = Runner(
            store,
            Attempt(threads=threads, target_iterations=config.training.target_iterations),
            host,
            max_cost_usd=config.cloud.max_cost_usd,
            max_hours=config.training.max_hours,
            checkpoint_bytes=self.sizes.table_bytes,
            started=self._started,
        )

    def run(self) -> Outcome:
        for text in advice(self.config, self._threads, self._manifest.tuning):
            log.info(text)
        with self._runner as runner:
            try:
                self._tables = runner.context.unless_stopped(
                    lambda: Tables(self._store, self._manifest, self._threads, self._shared_buckets),
                    meanwhile=lambda: self._report("preparing"),
                )
                outcome = self._train(self._tables) if self._tables else self._outcome_without_tables()
            finally:
                self._report("ended")
            runner.attempt.iteration = outcome.iterations
        return outcome

    def _train(self, tables: Tables) -> Outcome:
        solver, training, runner = tables.solver, self.config.training, self._runner
        self._saved_at = time.monotonic()
        # A run that starts from another saves at once, and so does not need that one again.
        self._save_due = self._saved_at + (0 if tables.is_borrowed else training.checkpoint_seconds)
        if solver.iteration > training.iterations:
            log.info(f"The run is already past {training.iterations:,} iterations, and stays as it is.")
        with runner.context.saving_on_stop():
            self._report("training")
            while solver.iteration < training.iterations and not runner.context.reason:
                self._train_to_next_pause(tables)
            runner.is_complete = solver.iteration >= training.iterations
            status, reason = runner.ending
            if reason:
                log.info(f"Stopping ({reason}): saving iteration {solver.iteration:,}.")
            self._save_at_end(tables)
        if runner.is_complete:
            self._measure_if_due(tables, checks_target=False)
        untrained = runner.context.root.unless_stopped(lambda: untrained_shares(solver)) or ()
        strategy, nodes = Strategy(self.config, solver.iteration, tables.profile), solver.totals.nodes
        seconds = self._train_seconds
        return Outcome(status, reason, solver.iteration, tables.digest, nodes, seconds, strategy, *untrained)

    def _train_to_next_pause(self, tables: Tables) -> None:
        """It pauses for a checkpoint, a snapshot or a check of the target."""

        def is_save_due() -> bool:
            self._report("training")
            return time.monotonic() >= self._save_due

        if time.monotonic() >= self._save_due:
            self._save_on_timer(tables)
        self._measure_if_due(tables, checks_target=True)
        if not self._runner.context.reason:
            began, after, config = time.monotonic(), tables.solver.iteration + 1, self.config
            last = min(config.training.iterations, next_check(config, after), next_snapshot(config, after))
            tables.solver.run(int(last), is_save_due)
            self._train_seconds += time.monotonic() - began

    def _measure_if_due(self, tables: Tables, checks_target: bool) -> None:
        iteration, config, context = tables.solver.iteration, self.config, self._runner.context
        is_check = checks_target and iteration == next_check(config, iteration)
        is_snapshot = iteration == next_snapshot(config, iteration)

        def work() -> Evaluation:
            if is_snapshot:
                keep_snapshot(self._store, config, tables)
            return measure(self._store, config, tables, self._threads)

        if (is_check or is_snapshot) and (found := context.unless_stopped(work, lambda: self._report("training"))):
            log.info(f"Iteration {iteration:,}: {found.describe()}.")
            if is_check and found.exploitability_mbb <= (config.training.target_exploitability_mbb or 0):
                context.stop("training.target_exploitability_mbb is reached")

    def _outcome_without_tables(self) -> Outcome:
        saved, _ = load_newest(self._store, lambda found: (found.meta.iteration, found.file.digest), quiet=True)
        iterations, digest = saved or (0, None)
        self._runner.is_complete = iterations >= self.config.training.iterations
        return Outcome(*self._runner.ending, iterations, digest, 0, 0.0, None)

    def _save_on_timer(self, tables: Tables) -> None:
        interval = self.config.training.checkpoint_seconds
        if not self._try_to_save(tables, "training goes on, and will try again"):
            interval = min(interval, _RETRY_SAVE_SECONDS)
        self._save_due = time.monotonic() + interval

    def _save_at_end(self, tables: Tables) -> None:
        for pause in _FINAL_SAVE_PAUSES:
            if self._try_to_save(tables, "trying again"):
                return
            time.sleep(pause)
        self._save(tables)

    def _try_to_save(self, tables: Tables, otherwise: str) -> bool:
        try:
            self._save(tables)
        except SupersededError:
            raise
        except TrainerError as error:
            log.info(f"The checkpoint was not saved; {otherwise}. {error}")
            return False
        return True

    def _save(self, tables: Tables) -> None:
        if not tables.unsaved:
            return
        runner = self._runner
        runner.require_newest()
        self._report("saving")
        began = time.monotonic()
        tables.save(runner.attempt.epoch, self.config.training.keep_checkpoints)
        self._saved_at = time.monotonic()
        self._save_seconds += self._saved_at - began
        runner.note_save(self._saved_at - began)

    def _report(self, phase: Phase) -> None:
        now, attempt, training = time.monotonic(), self._runner.attempt, self.config.training
        solver, seconds = self._tables.solver if self._tables else None, self._runner.seconds
        if phase == "preparing":
            self._prepare_seconds = now - self._started
        if solver:
            self._rate.mark(now, solver.iteration)
            attempt.iteration = solver.iteration
        rate = self._rate.per_second
        regret = self._signal.read(solver, fresh=phase != "training") if solver else None
        if rate:
            speed = round(rate * training.mccfr_samples)
            attempt.remember(
                Point(
                    seconds=round(seconds, 2),
                    iteration=attempt.iteration,
                    traversals_per_second=speed,
                    regret_mbb=regret,
                    usd=self._runner.usd,
                )
            )
        seconds_left = (
            min((training.iterations - attempt.iteration) / rate, self._runner.seconds_allowed) if rate else None
        )
        attempt.seconds_left = seconds_left and max(seconds_left, 0.0)
        attempt.share_done = min(max(attempt.iteration / training.iterations, self._runner.share_used), 1.0)
        progress = Progress(
            phase=phase,
            iteration=attempt.iteration,
            target_iterations=training.target_iterations,
            share_done=attempt.share_done,
            samples=training.mccfr_samples,
            traversals_per_second=rate * training.mccfr_samples,
            seconds=seconds,
            seconds_left=attempt.seconds_left,
            checkpoint_age=now - self._saved_at if solver else 0.0,
            effort=solver.totals if solver else WorkTotals(0, 0, 0, 0),
            prepare_seconds=self._prepare_seconds,
            save_seconds=self._save_seconds,
            regret_mbb=regret,
            usd=self._runner.usd,
            interruptions=self._runner.earlier_interruptions + bool(self._runner.context.root.reason),
        )
        progress.show()
        if self._metrics:
            self._metrics.record(progress)


def _open_run(store: Store, config: Config) -> Manifest:
    """The manifest of the run in this store, which is begun if there is none."""
    if manifest := read_manifest(store):
        return manifest
    origin = newest_origin(config) if config.training.start_from else None
    store.create(MANIFEST, new_manifest(config, origin).to_bytes())
    return Manifest.read(store, MANIFEST)  # ours, unless another process began at the same moment
