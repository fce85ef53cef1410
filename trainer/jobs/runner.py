"""One attempt at a job that keeps a record: its heartbeat, its limits of time and money, and how it ended."""

import contextlib
import math
import threading
import time
from typing import Self

from trainer.errors import StoppedError, TrainerError
from trainer.jobs.context import current
from trainer.jobs.host import Host
from trainer.runs.attempts import Attempt, Status, claim_epoch, newest_epoch, read_attempts, write_attempt
from trainer.runs.spend import CAP_REASON, spent_seconds, spent_usd
from trainer.storage import Store

_DISK_BEAT_SECONDS, _S3_BEAT_SECONDS = 1.0, 5.0
_SLOW_BYTES_PER_SECOND = 50e6  # until a save has been timed, one is assumed to be slow
_EXIT_SECONDS = 2.0


class SupersededError(TrainerError):
    @classmethod
    def at(cls, store: Store) -> Self:
        return cls(f"a newer attempt has taken over {store.location}, so this one stops", "follow the newer one")


class Runner:
    """Entering it claims the job in `store`. The block's context also stops at the limits of all its attempts.

    The cap leaves enough for a save of `checkpoint_bytes`. `start_seconds` are billed before each attempt, so it also
    keeps that much for the next one. `started` is when the attempt began, by `time.monotonic`, if that was earlier.
    """

    def __init__(
        self,
        store: Store,
        attempt: Attempt,
        host: Host | None,
        *,
        max_cost_usd: float | None,
        max_hours: float | None = None,
        checkpoint_bytes: int = 0,
        start_seconds: float = 0.0,
        started: float | None = None,
    ) -> None:
        self.attempt, self.checkpoint_bytes, self._longest_save_seconds = attempt, checkpoint_bytes, 0.0
        self.is_complete = False  # the block sets it, so that a stop that came too late does not count
        self._store, self._max_hours, self._start_seconds = store, max_hours or math.inf, start_seconds
        self._started, self._is_superseded = (started or time.monotonic()) - start_seconds, False
        attempt.beat_seconds = _S3_BEAT_SECONDS if store.location.startswith("s3://") else _DISK_BEAT_SECONDS
        if host:
            attempt.instance, attempt.spot, attempt.usd_per_hour = host
            attempt.max_cost_usd = max_cost_usd

    def __enter__(self) -> Self:
        claim_epoch(self._store, self.attempt)
        earlier = [each for each in read_attempts(self._store) if each.epoch < self.attempt.epoch]
        self._earlier_seconds, self._earlier_usd = spent_seconds(earlier), spent_usd(earlier)
        # One that is still on record as running was killed.
        self.earlier_interruptions = sum(each.status in ("interrupted", "running") for each in earlier)
        self._ended = threading.Event()
        self._heartbeat = threading.Thread(target=self._beat, daemon=True)
        self._heartbeat.start()
        self.context = current().nested(self._limit_reached).__enter__()
        self.context.root.on_giving_up = self._give_up
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.context.__exit__(kind, error, traceback)
        self._ended.set()  # first, so that no second Ctrl-C leaves it beating
        status, reason = self.ending
        if status == "interrupted" and not error:  # a retry would take the job back from a newer attempt
            with contextlib.suppress(TrainerError):  # the work is saved, so a failing store no longer matters
                self._is_newest()
        if self._is_superseded and (error or not self.is_complete):
            status, reason = "superseded", str(SupersededError.at(self._store))
        elif error and not isinstance(error, StoppedError | KeyboardInterrupt):
            status, reason = "failed", str(error)
        self._heartbeat.join()
        self._write(status, reason)
        if status == "superseded":
            raise SupersededError.at(self._store)

    @property
    def ending(self) -> tuple[Status, str]:
        """The attempt's status and the reason, if it ended now. It is `stopped` by a limit, and else `interrupted`."""
        if self.is_complete:
            return "complete", ""
        if self.context.root.reason or not self.context.reason:
            return "interrupted", self.context.root.reason
        return "stopped", self.context.reason

    @property
    def seconds(self) -> float:
        """Wall time over all attempts."""
        return self._earlier_seconds + time.monotonic() - self._started

    @property
    def usd(self) -> float | None:
        """The estimated spend over all attempts. None when this one has no price."""
        rate = self.attempt.usd_per_hour
        return None if rate is None else self._earlier_usd + rate * (time.monotonic() - self._started) / 3600

    @property
    def seconds_allowed(self) -> float:
        return min(3600 * self._max_hours - self.seconds, self._seconds_within_cap())

    @property
    def share_used(self) -> float:
        """Of whichever limit is nearer."""
        return max(self.seconds / (3600 * self._max_hours), (self.usd or 0) / (self.attempt.max_cost_usd or math.inf))

    def note_save(self, seconds: float) -> None:
        self._longest_save_seconds = max(self._longest_save_seconds, seconds)

    def require_newest(self) -> None:
        """Call it before a save."""
        if not self._is_newest():
            raise SupersededError.at(self._store)

    def _limit_reached(self) -> str:
        if self._is_superseded:
            return "superseded"
        if self._seconds_within_cap() <= 0:
            return CAP_REASON
        return "training.max_hours is used up" if self.seconds_allowed <= 0 else ""

    def _seconds_within_cap(self) -> float:
        cap, rate = self.attempt.max_cost_usd, self.attempt.usd_per_hour
        if cap is None or not rate:
            return math.inf
        save = 2 * self._longest_save_seconds or self.checkpoint_bytes / _SLOW_BYTES_PER_SECOND
        return 3600 * (cap - (self.usd or 0)) / rate - save - _EXIT_SECONDS - self._start_seconds

    def _is_newest(self) -> bool:
        self._is_superseded = self._is_superseded or newest_epoch(self._store) > self.attempt.epoch
        return not self._is_superseded

    def _give_up(self, cause: str) -> None:
        """Unlike the usual end, this waits for no beat that is stuck."""
        if not self._ended.is_set():
            self._ended.set()
            self._write("interrupted" if self.context.root.reason else "failed", cause)

    def _beat(self) -> None:
        while not self._ended.is_set():
            self._write()
            with contextlib.suppress(TrainerError):  # the next beat tries again
                self._is_newest()
            self._ended.wait(self.attempt.beat_seconds)

    def _write(self, status: Status | None = None, reason: str = "") -> None:
        if status:
            self.attempt.status, self.attempt.reason = status, reason
        self.attempt.seconds = time.monotonic() - self._started
        self.attempt.usd = (self.attempt.usd_per_hour or 0) * self.attempt.seconds / 3600
        with contextlib.suppress(TrainerError):  # a failing store is reported when a checkpoint fails
            write_attempt(self._store, self.attempt)
