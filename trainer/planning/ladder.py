"""The rule that fits a tree and its buckets to a budget. docs/methods.md has the measurements that it comes from."""

import math
from typing import NamedTuple

from trainer.config import Game

# To a bucket of an average decision, by `coverage_of` and `nominal_iteration_seconds`.
VISITS = 1000
BUCKET_COUNTS = (60_000, 40_000, 25_000, 16_000, 10_000, 6000, 4000, 2500, 1600, 1000, 600, 400, 250, 160, 100)
# The flop has few decisions, so it gets more buckets than later streets, and then all.
FLOP_FACTOR, MOST_FLOP_BUCKETS = 4, 16_000
LOSSLESS_FLOP_FROM = 16_000  # buckets on the later streets

# Histories are merged only where that makes the tables this much smaller, and they would otherwise get so few visits.
LEAST_SAVING_BY_MERGING, FEWEST_VISITS_UNMERGED = 10, 100

RUNG_SECONDS = (37.5, 150, 600, 2400)  # the budgets that were measured, on one reference core
FEWEST_SAMPLES, _SAMPLES_A_THREAD, _MOST_SAMPLES_A_THREAD = 2000, 200, 1000
_AMPLE_ITERATIONS = 100_000
FEWEST_PRUNED_TRAVERSALS = 20_000_000  # a shorter run is over in seconds, with or without


class ActionAbstraction(NamedTuple):
    """For preflop, the flop and the later streets. Those have few sizes, since search solves them."""

    sizes: tuple[dict[str, object], dict[str, object], dict[str, object]]
    raises: tuple[int, int, int]  # preflop, the big blind counts as the first
    fewest_flop_buckets: float  # with a budget for fewer, the next smaller tree is taken


def _sizes(bets: str, *raises: str) -> dict[str, object]:
    lists = [each.split() for each in raises]
    return {"bet": bets.split(), "raise": lists if len(lists) > 1 else lists[0]}


def _preflop(open_to: str, over_a_limp: str, *raises: str) -> dict[str, object]:
    return {"ip": _sizes(open_to, *raises), "oop": _sizes(over_a_limp, *raises)}


# Opens are whole big blinds, so that no blinds round them. With few chips behind, a raise is as good as all-in.
_SHORT = (
    ActionAbstraction((_sizes("2bb", ""), _sizes("50%", ""), _sizes("50%", "")), (2, 1, 1), 0),
    ActionAbstraction((_sizes("2bb", ""), _sizes("33% 75%", "2x"), _sizes("33% 75%", "")), (2, 2, 1), 1000),
    ActionAbstraction(
        (_sizes("2bb", "2x"), _sizes("25% 50% 100%", "2x"), _sizes("25% 50% 100%", "2x")), (3, 2, 2), math.inf
    ),
)
_MEDIUM = (
    ActionAbstraction((_preflop("2bb", "3bb", "2.5x"), _sizes("50%", "50%"), _sizes("66%", "")), (3, 2, 1), 0),
    ActionAbstraction(
        (_preflop("2bb", "3bb", "2.5x"), _sizes("33% 75%", "50%"), _sizes("50% 100%", "50%")), (3, 2, 2), 1000
    ),
    ActionAbstraction(
        (_sizes("2bb 3bb", "2.5x 3.5x", "2x"), _sizes("25% 50% 100%", "50%"), _sizes("33% 66% 125%", "50%")),
        (4, 3, 2),
        math.inf,
    ),
)
_DEEP = (
    ActionAbstraction((_sizes("3bb", "100%", "2.2x"), _sizes("75%", "75%"), _sizes("75%", "75%")), (4, 2, 2), 0),
    ActionAbstraction(
        (_sizes("2bb 3bb", "100%", "2.2x"), _sizes("33% 100%", "75%"), _sizes("50% 100%", "75%")), (4, 3, 2), 1000
    ),
    ActionAbstraction(
        (_sizes("2bb 3bb", "75% 100%", "2.2x"), _sizes("33% 66% 125%", "50% 100%"), _sizes("33% 75% 150%", "75%")),
        (5, 3, 2),
        math.inf,
    ),
)
_DEEPEST_SHORT, _DEEPEST_MEDIUM = 15, 45  # big blinds


def bettings(game: Game) -> tuple[ActionAbstraction, ...]:
    """For the game's depth, from the smallest tree up."""
    return _SHORT if game.stack_depth <= _DEEPEST_SHORT else _MEDIUM if game.stack_depth <= _DEEPEST_MEDIUM else _DEEP


def samples_for(threads: int, traversals: float) -> int:
    """Threads wait less in large iterations, and a run that still has plenty of them learns as fast."""
    steps = int(traversals / (_AMPLE_ITERATIONS * _SAMPLES_A_THREAD * threads))
    return max(threads * min(max(steps, 1) * _SAMPLES_A_THREAD, _MOST_SAMPLES_A_THREAD), FEWEST_SAMPLES)
