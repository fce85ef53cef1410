"""The size and the number of an array job's workers, and those of an exact evaluation."""

import math
from collections.abc import Callable
from typing import NamedTuple

from trainer.contract import SMALL_VCPUS
from trainer.errors import InputError
from trainer.machine import describe_bytes
from trainer.planning.instances import INSTANCES, QUOTAS, Instance
from trainer.planning.memory import EvaluationNeeds
from trainer.runs.evaluations import SHARDS

_WORKER_SECONDS = 15 * 60
_FEWEST_WORKERS, _MOST_WORKERS = 2, 128  # Batch has no smaller array
_USUAL_VCPUS = 4


class Workers(NamedTuple):
    instance: Instance
    threads: int
    number: int
    seconds_each: float


def misfit(instance: Instance, quota: int) -> tuple[bool, bool, bool, int]:
    """Least for the best size of worker: a small one, of which the quota allows two, and as near as can be to usual."""
    vcpus = instance.vcpus
    return vcpus > SMALL_VCPUS, _FEWEST_WORKERS * vcpus > quota, vcpus < _USUAL_VCPUS, abs(vcpus - _USUAL_VCPUS)


def worker_count(seconds: float, instance: Instance, quota: int, parts: int) -> int:
    """For work that would take one of them `seconds`.

    Batch sizes its hosts for all the workers that wait, so together they keep within the account's `quota` of vCPUs.
    """
    wanted = max(math.ceil(seconds / _WORKER_SECONDS), _FEWEST_WORKERS)
    return max(min(wanted, parts, quota // instance.vcpus, _MOST_WORKERS), 1)


def plan_workers(
    needs: EvaluationNeeds,
    family: str,
    ceiling: int,
    quota: int,
    can_start: Callable[[Instance], bool],
    parts: int = SHARDS,
) -> Workers:
    """On a small size of the family that has the memory and can start. `ceiling` is the stack's, in vCPUs."""
    least = needs.shared_bytes + needs.bytes_per_thread
    fitting = [
        each
        for each in INSTANCES.values()
        if each.family == family and each.vcpus <= ceiling and each.job_memory_bytes >= least
    ]
    if not fitting:
        raise InputError(
            f"this evaluation needs {describe_bytes(least)} of memory, which no {family} size "
            f"within the stack's ceiling of {ceiling} vCPUs has",
            'use `method="lbr"` without `submit=`',
        )
    fitting.sort(key=lambda each: misfit(each, quota))
    if (instance := next(filter(can_start, fitting), None)) is None:
        raise InputError(
            f"the workers need a {min(fitting, key=lambda each: each.vcpus).name} or larger on spot, which the "
            "account's quota or the region does not allow",
            f"raise {QUOTAS[True][1]} in Service Quotas, or evaluate without `submit=`",
        )
    threads = min(instance.threads, (instance.job_memory_bytes - needs.shared_bytes) // needs.bytes_per_thread)
    seconds = needs.cpu_seconds / min(threads, instance.cores)
    number = max(worker_count(seconds, instance, quota, parts), _FEWEST_WORKERS)
    return Workers(instance, threads, number, seconds / number)
