"""How long searching takes, by arithmetic. It is the same on every machine, and so only rough."""

import functools

from trainer.bot.settings import SearchSettings
from trainer.bot.trees import search_tree
from trainer.config import Game
from trainer.poker.betting.offers import offered_actions
from trainer.poker.betting.rules import BettingState
from trainer.poker.cards.counting import count_up_to_suits
from trainer.range_solver.subgame import is_sampled

MEMORY_BYTES = 2_000_000_000  # the cache of solves, and the largest one under way
BYTES_A_THREAD = 20_000_000

# Measured on an AMD EPYC (Zen 4).
_SECONDS_AN_ENTRY = 1.5e-9  # in each iteration, on one thread
_SECONDS_AN_ITERATION = 7e-5
_SECONDS_AN_ENTRY_TO_SCORE = 2e-8
_SECONDS_A_SOLVE = 5e-3


def solving_seconds(state: BettingState, search: SearchSettings, threads: int) -> float:
    """To solve from this decision for one seat, and to walk the result."""
    entries = search_tree(state, search.bets).entries()
    speed = threads**0.7 if state.street + 1 < state.game.streets else 1
    iteration = _SECONDS_AN_ITERATION + _SECONDS_AN_ENTRY * entries / speed
    walked = 0 if is_sampled(state.game, state.street) else entries
    return _SECONDS_A_SOLVE + search.iterations * iteration + _SECONDS_AN_ENTRY_TO_SCORE * walked


def checked_down_seconds(game: Game, search: SearchSettings, threads: int) -> list[float]:
    """Of each solve in a hand that is checked down, which leaves the most to search."""
    state, seconds = BettingState.start(game), []
    while not state.finished:
        before, state = state, state.after("c")
        if state.street > before.street and (not before.street or is_sampled(game, before.street)):
            seconds.append(solving_seconds(state, search, threads))
    return seconds


def exact_seconds(game: Game, search: SearchSettings, threads: int) -> float:
    @functools.cache
    def from_here(state: BettingState) -> float:
        seconds = 0.0
        for after in (state.after(action)._replace(history="") for action in offered_actions(state)):
            if after.street > state.street:
                boards = count_up_to_suits(game, game.board_cards[1 : after.street + 1])
                seconds += boards * min(after.street, 2) * solving_seconds(after, search, threads)
            if after.street == state.street or is_sampled(game, after.street):
                seconds += from_here(after)
        return seconds

    return from_here(BettingState.start(game))


def describe_seconds(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"roughly {seconds / size:,.0f} {unit}"
    return f"roughly {max(seconds, 2):.0f} seconds"
