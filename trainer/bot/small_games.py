"""A game as small as Leduc is solved whole, around the bot's own first street.

With only a few hands, a solve from the ranges alone is easy to exploit by arriving with others. Here the opponent is
free from the deal on, so there is nothing to guess.
"""

import numpy as np

from trainer.bot.preflop import Preflop
from trainer.bot.settings import SearchSettings
from trainer.bot.solves import Solve
from trainer.bot.trees import SearchTree
from trainer.config import Game
from trainer.kernel.arrays import Floats
from trainer.poker.betting.offers import count_lines
from trainer.poker.betting.rules import BettingState
from trainer.poker.cards.counting import count_up_to_suits
from trainer.poker.cards.deck import deck_of
from trainer.poker.notation.history import replay
from trainer.range_solver.layout import Layout
from trainer.range_solver.result import gather_result
from trainer.range_solver.solver import RangeSolver
from trainer.range_solver.subgame import Lock, Settings, Subgame
from trainer.range_solver.thinning import Limits

_MOST_STREETS, _MOST_ENTRIES, _MOST_LINES = 3, 500_000, 2000
_MORE_ITERATIONS = 10  # than a solve for one board, since it serves every hand


def solve_whole(preflop: Preflop, game: Game, seat: int, search: SearchSettings) -> Solve | None:
    """None for a larger game."""
    start, hands = BettingState.start(game), len(deck_of(game).hands)
    most_lines = min(_MOST_ENTRIES // (hands * count_up_to_suits(game, game.board_cards[1:])), _MOST_LINES)
    if game.streets > _MOST_STREETS or count_lines(start, most_lines) > most_lines:
        return None

    def answer(state: BettingState) -> tuple[list[str], Floats]:
        return preflop.answer(preflop.position(replay(game, state.history), seat), state)

    def offer(state: BettingState) -> list[str]:
        return (
            SearchTree(state._replace(bets=0), (Limits(),), search.bets).actions(state)
            if state.street
            else answer(state)[0]
        )

    states, locks = [start], []
    for state in states:
        if not (state.finished or state.street):
            actions, strategy = answer(state)
            states += map(state.after, actions)
            locks += [Lock(state.history, (), tuple(actions), strategy)] * (state.player == seat)
    subgame = Subgame(start, "", (0,), np.ones((2, hands)), locks=tuple(locks), offer=offer)
    with RangeSolver(Layout(subgame)) as solver:
        solver.iterate(_MORE_ITERATIONS * search.iterations)
        return Solve(gather_result(solver, Settings(saved_streets=_MOST_STREETS), np.nan), np.inf)
