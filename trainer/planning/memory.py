"""The one model of how much memory a run needs. It is arithmetic on the config, so every command agrees."""

import functools
import math
from typing import NamedTuple

from trainer.blueprint.abstraction.buckets import (
    board_counts,
    bucket_counts,
    bucket_table_bytes,
    hand_count,
    has_lossless_flop,
    is_lossless,
)
from trainer.blueprint.abstraction.potential import working_bytes
from trainer.blueprint.mccfr.log import MANY_SHARDS
from trainer.blueprint.mccfr.solver import BYTES_PER_SLOT
from trainer.config import Config
from trainer.errors import InputError
from trainer.evaluation.cost import exact_cost
from trainer.machine import describe_bytes
from trainer.planning.instances import Instance, smallest_holding
from trainer.planning.measuring import DEAREST_EXACT_SECONDS, is_measured_exactly, next_snapshot
from trainer.poker.betting.tree import tree_size
from trainer.poker.betting.visits import visits_per_traversal

# Measured: Python with its libraries and the compiler, and the working arrays for each of the rest.
_PROCESS_BYTES = 330_000_000
_BYTES_PER_THREAD = 1_500_000
_BYTES_PER_SHAPE_NODE = 120
_BYTES_PER_BOARD_STEP = 60
# The log of updates, for each decision of an evenly played traversal. Trained play logs up to about 115
# bytes where there are under 50 such decisions, and 50 where there are 400. A third is added for uneven threads.
_SHALLOW_DECISIONS, _SHALLOW_LOG_BYTES, _DEEP_LOG_BYTES = 50, 150, 60
_LONE_THREAD_LOG_SHARE, _MANY_THREADS_LOG_SHARE = 2 / 3, 4 / 3  # one sorts nothing into shards, and many the terms too
_OPENING_ITERATIONS, _OPENING_LOG_SHARE = 8, 0.45  # until the average is next updated, only regrets are logged
MAX_BOARDS = 1 << 26  # a board's number shares 31 bits with a suit permutation


class Sizes(NamedTuple):
    decision_nodes: int
    table_slots: int
    table_bytes: int
    bucket_bytes: int
    log_bytes: int
    memory_bytes: int  # the peak while training
    build_memory_bytes: int  # the peak while buckets are built

    @property
    def peak_bytes(self) -> int:
        return max(self.memory_bytes, self.build_memory_bytes)


class EvaluationNeeds(NamedTuple):
    """What an exact evaluation needs."""

    cpu_seconds: float
    shared_bytes: int
    bytes_per_thread: int


@functools.lru_cache(maxsize=64)
def sizes_of(config: Config, threads: int) -> Sizes:
    game, abstraction = config.game, config.abstraction
    tree = tree_size(game, bucket_counts(game, abstraction))
    boards, buckets = board_counts(game, abstraction), bucket_table_bytes(game, abstraction)
    draws = [math.comb(len(game.ranks) * game.suits, cards) for cards in game.board_cards[1:]]
    steps = sum(map(math.prod, zip(boards[:-1], draws, strict=False)))
    common = _PROCESS_BYTES + _BYTES_PER_THREAD * threads + _BYTES_PER_SHAPE_NODE * tree.shape_nodes
    common += _BYTES_PER_BOARD_STEP * steps + buckets
    equities = 0 if is_lossless(abstraction) else 8 * sum(boards[:-1]) * hand_count(game)
    if abstraction.method == "potential":
        equities = working_bytes(game, abstraction, threads)
    tables = BYTES_PER_SLOT * tree.slots
    log = config.training.mccfr_samples * _log_bytes_per_sample(config, threads)
    checks = (threads + 1) * exact_cost(game).bytes_per_thread if _takes_best_responses(config) else 0
    return Sizes(tree.decisions, tree.slots, tables, buckets, log, common + tables + log + checks, common + equities)


def _takes_best_responses(config: Config) -> bool:
    has_snapshots = next_snapshot(config, 0) <= config.training.iterations
    return bool(config.training.target_exploitability_mbb) or (has_snapshots and is_measured_exactly(config))


def _log_bytes_per_sample(config: Config, threads: int) -> int:
    decisions = visits_per_traversal(config.game).decisions
    shallow = min(decisions, _SHALLOW_DECISIONS)
    logged = _SHALLOW_LOG_BYTES * shallow + _DEEP_LOG_BYTES * (decisions - shallow)
    logged *= _LONE_THREAD_LOG_SHARE if threads == 1 else _MANY_THREADS_LOG_SHARE if threads >= MANY_SHARDS else 1
    return round(logged * (_OPENING_LOG_SHARE if config.training.iterations <= _OPENING_ITERATIONS else 1))


def evaluation_needs(config: Config) -> EvaluationNeeds:
    cost, sizes = exact_cost(config.game), sizes_of(config, threads=1)
    # An evaluation loads the average strategy, but neither the regrets nor the log of updates.
    loaded = sizes.memory_bytes - sizes.log_bytes - sizes.table_bytes // 2
    # The first street's vectors and the results that wait to be summed take about as much as a thread.
    return EvaluationNeeds(cost.cpu_seconds, loaded + cost.bytes_per_thread, cost.bytes_per_thread)


def fits_on(config: Config, instance: Instance) -> bool:
    return sizes_of(config, instance.threads).peak_bytes <= instance.job_memory_bytes


def require_fit_on(config: Config, instance: Instance) -> None:
    sizes = sizes_of(config, instance.threads)
    larger = smallest_holding(sizes.peak_bytes, instance)
    otherwise = f". It fits with cloud.instance: {larger.name}" if larger else ""
    require_fit(config, sizes, instance.job_memory_bytes, f"a job on {instance.name}", otherwise)


def require_fit(config: Config, sizes: Sizes, memory: int, machine: str = "this machine", otherwise: str = "") -> None:
    if sizes.peak_bytes > memory:
        raise InputError(
            f"the game is too large, for it needs {describe_bytes(sizes.peak_bytes)} of memory "
            f"({sizes.decision_nodes:,} decisions, {sizes.table_slots:,} slots) and {machine} has "
            f"{describe_bytes(memory)}",
            _remedy(config, sizes) + otherwise,
        )
    require_countable_boards(config, sizes)


def require_cheap_target(config: Config) -> None:
    if (
        config.training.target_exploitability_mbb
        and (seconds := exact_cost(config.game).cpu_seconds) > DEAREST_EXACT_SECONDS
    ):
        raise InputError(
            f"training.target_exploitability_mbb needs exact best responses, which take about {seconds / 60:,.0f} "
            f"CPU-minutes each in this game, and the limit is {DEAREST_EXACT_SECONDS // 60}",
            "remove the key, and use training.max_hours and `trainer evaluate`",
        )


def require_countable_boards(config: Config, sizes: Sizes) -> None:
    if sum(board_counts(config.game, config.abstraction)) > MAX_BOARDS:
        raise InputError(f"the game has over {MAX_BOARDS:,} different boards, the limit", _remedy(config, sizes))


def _remedy(config: Config, sizes: Sizes) -> str:
    if sizes.log_bytes > sizes.table_bytes + sizes.bucket_bytes:
        return "lower training.mccfr_samples"
    if is_lossless(config.abstraction):
        return "set abstraction.method to ehs2, or use a smaller deck"
    if has_lossless_flop(config.game, config.abstraction):
        return "give abstraction.flop_buckets a number, or use fewer game.bet_sizes, or a machine with more memory"
    if config.game.history == "full":
        return "set game.history to street, or use fewer game.bet_sizes or buckets, or a machine with more memory"
    return "use fewer game.bet_sizes or buckets, or a machine with more memory"
