"""How long searching takes, by arithmetic. It is the same on every machine, and so only rough."""

import functools

from trainer.bot.settings import SearchSettings
from trainer.bot.trees import entries_per_line, first_searched_street, search_game
from trainer.config import Game
from trainer.poker.betting.offers import count_lines, offered_actions
from trainer.poker.betting.rules import BettingState
from trainer.poker.cards.counting import count_up_to_suits
from trainer.range_solver.tree import MAX_NODES

# Measured on an AMD EPYC (Zen 3).
_SECONDS_AN_ENTRY = 2e-9  # in each iteration, on one thread
_SECONDS_AN_ITERATION = 7e-5
_SECONDS_AN_ENTRY_TO_SCORE = 2.5e-8
_SECONDS_A_SOLVE = 5e-3


def scoring_seconds(state: BettingState, search: SearchSettings, threads: int) -> float:
    """To solve from this decision for one seat, and to walk the result."""
    entries = entries_per_line(state) * count_lines(state._replace(game=search_game(state, search.bets)), MAX_NODES)
    iteration = _SECONDS_AN_ITERATION + _SECONDS_AN_ENTRY * entries / (
        threads if state.street + 1 < state.game.streets else 1
    )
    return _SECONDS_A_SOLVE + search.iterations * iteration + _SECONDS_AN_ENTRY_TO_SCORE * entries


def exact_seconds(game: Game, search: SearchSettings, threads: int) -> float:
    street = first_searched_street(game)

    @functools.cache
    def on_one_board(state: BettingState) -> float:
        if state.street == street:
            return 2 * scoring_seconds(state, search, threads)
        return sum(on_one_board(state.after(action)._replace(history="")) for action in offered_actions(state))

    return on_one_board(BettingState.start(game)) * count_up_to_suits(game, game.board_cards[1 : street + 1])


def describe_seconds(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"roughly {seconds / size:,.0f} {unit}"
    return f"roughly {max(seconds, 2):.0f} seconds"
