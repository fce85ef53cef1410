"""Answering on time. A hurried solve has a smaller tree and fewer iterations. If it is still late, a rule answers."""

import contextlib
import itertools
import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from trainer.bot.trees import search_tree
from trainer.kernel.arrays import Floats
from trainer.poker.betting.rules import BettingState
from trainer.poker.cards.deck import deck_of
from trainer.poker.cards.strength import hand_strength
from trainer.range_solver.quick import RIVER_ENTRIES
from trainer.range_solver.solver import RangeSolver
from trainer.range_solver.subgame import is_sampled

_WORK = (0.0, 1.0, 6.0, 30.0)  # of a solve, by the streets that it covers
_ENOUGH_ITERATIONS = 30  # with fewer, a smaller tree plays better
_TO_FINISH = 12  # iterations' worth of time, for reading the result
_LEAST_SECONDS = 0.02  # of iterating, however late it is
_LINES_A_BOARD = 8  # what a board costs with no betting at all
_WORTH_TIMING = 1_000_000  # entries


class Pace:
    """The speed of this machine, as last seen."""

    def __init__(self) -> None:
        self._seconds_an_entry = 2e-9
        self._seconds_to_prepare: dict[int, float] = defaultdict(float)  # by street

    def most_entries(self, start: BettingState, seconds: float, iterations: int) -> float:
        """For a solve that may take this long. It is infinite if the usual tree will do."""
        if seconds == math.inf:
            return math.inf
        passes = min(iterations, _ENOUGH_ITERATIONS) + _TO_FINISH
        entries = max((seconds - self._seconds_to_prepare[start.street]) / (passes * self._seconds_an_entry), 1)
        usual = max(search_tree(start).entries(), RIVER_ENTRIES * is_sampled(start.game, start.street))
        return math.inf if entries >= usual else entries

    @contextlib.contextmanager
    def iterating(self, solver: RangeSolver, began: float, seconds: float) -> Iterator[float]:
        """Times the iterations of a solve that `began` then, and gives the moment at which they must stop."""
        ready, layout = time.monotonic(), solver.layout
        self._seconds_to_prepare[layout.first_street] = ready - began
        entries = solver.entries + _LINES_A_BOARD * len(layout.runouts.cards) * solver.length
        yield max(began + seconds - _TO_FINISH * entries * self._seconds_an_entry, ready + _LEAST_SECONDS)
        if entries >= _WORTH_TIMING:
            self._seconds_an_entry = (time.monotonic() - ready) / (entries * solver.iteration)


def share_of_time(line: Sequence[BettingState]) -> float:
    """For the solve from the first of these states. The last is to be answered, and others may need solves too."""
    work = [_WORK[line[0].game.streets - line[0].street]]
    for before, state in itertools.pairwise(line):
        if state.street > before.street and is_sampled(state.game, before.street):
            work.append(_WORK[state.game.streets - state.street])
        elif state.bets > before.bets:  # the tree may lack it
            work.append(_WORK[state.game.streets - state.street] / 3)
    return work[0] / sum(work)


def by_strength(state: BettingState, dealt: Sequence[int], hands: range) -> tuple[list[str], Floats]:
    """The last resort: check, or call with as many of the strongest hands as a bet of this size must be called by."""
    if state.to_call <= 0:
        return ["c"], np.ones((len(hands), 1))
    deck, weakest = deck_of(state.game), state.to_call / state.pot
    can_improve = state.street + 1 < state.game.streets
    calls = np.array([hand_strength(deck, deck.hands[hand], sum(dealt), can_improve) >= weakest for hand in hands])
    return ["f", "c"], np.column_stack([~calls, calls]).astype(np.float64)
