"""Each action's EV on the last two streets, by range solves whose trees have the very bets that were played.

A solver learns little about lines that its solution avoids, and mistakes are such lines. So at the decisions that
were played, every hand is made to take every action now and then (a tremble, as in Selten's perturbed games): the
opponent has a reason to answer a mistake well, and the hand that made it learns how to go on.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from trainer.bot.trees import search_tree, stake_after
from trainer.jobs.context import current
from trainer.kernel.arrays import Floats, Ints
from trainer.poker.betting.offers import Offer
from trainer.poker.betting.rules import BettingState, action_word
from trainer.poker.notation.phh_reader import RecordedMove
from trainer.range_solver.layout import Layout
from trainer.range_solver.lookup import BoardReader
from trainer.range_solver.result import gather_result
from trainer.range_solver.solver import RangeSolver
from trainer.range_solver.subgame import Settings, Subgame
from trainer.range_solver.tree import Node
from trainer.reviewing.blueprint import Blueprint, Options

ITERATIONS = (150, 1500)  # on the turn and on the river, where they are far cheaper
TREMBLE = 0.005  # of an action that puts in up to a pot; of a larger one, less in proportion

_STEPS_A_SOLVE = 6  # which bounds the tree in a war of raises


class StreetSolve:
    """The rest of the hand from the first of `steps`, which are all on one street. Ranges are [seat, hand]."""

    def __init__(
        self, blueprint: Blueprint, steps: Sequence[RecordedMove], board: Sequence[int], ranges: Floats, threads: int
    ) -> None:
        start, dealt = steps[0].state, tuple(board[: steps[0].state.street + 1])
        ranges = blueprint.on_board(ranges, dealt)
        layout = Layout(Subgame(start, "", dealt, ranges, offer=_offer_with_bets(blueprint, steps)))
        self._nodes = [layout.streets[0].decisions[step.state.history] for step in steps]
        self._steps, self._hands = steps, blueprint.deck.hands
        with RangeSolver(layout, threads) as solver:
            _iterate(solver, self._nodes, ITERATIONS[start.street == start.game.streets - 1])
            self._reader = BoardReader(gather_result(solver, Settings(saved_streets=1), math.nan), dealt)

    def ranges_after(self) -> Floats:
        """Its last step must leave a decision."""
        last = self._nodes[-1]
        return self._reader.reach([*(node.state for node in self._nodes), last.state.after(self._steps[-1].action)])

    def options(self, index: int, hole: int) -> Options:
        node, number = self._nodes[index], np.searchsorted(self._hands, hole)
        decision = self._reader.decision([each.state for each in self._nodes[: index + 1]], [0, 1])
        chances = decision.strategy[number]
        chances = np.where(chances > 1.5 * _trembles(node), chances, 0.0)
        # The trembles are not the player's choice: it could give up, and lose no more than it puts in now.
        totals, evs = _totals(node), np.maximum(decision.action_ev[number], -_prices(node)).tolist()
        options = Options(totals, (chances / chances.sum()).tolist(), evs)
        if self._steps[index].total not in totals:  # a fold with no bet to face
            return Options([0, *totals], [0.0, *options.chances], [0.0, *evs])
        return options


def solve_steps(
    blueprint: Blueprint, steps: Sequence[RecordedMove], board: Sequence[int], ranges: Floats, threads: int
) -> Iterator[tuple[StreetSolve, int]]:
    """For each step, a solve and the step's place in it. `ranges` are those at the first."""
    solve = None
    for _, group in itertools.groupby(steps, lambda step: step.state.street):
        street = list(group)
        for first in range(0, len(street), _STEPS_A_SOLVE):
            served, ranges = street[first : first + _STEPS_A_SOLVE], solve.ranges_after() if solve else ranges
            solve = StreetSolve(blueprint, served, board, ranges, threads)
            yield from ((solve, index) for index in range(len(served)))


def _iterate(solver: RangeSolver, nodes: Sequence[Node], iterations: int) -> None:
    """The current strategy goes by the regrets, so a floor on those is a floor on it."""
    layout, first = solver.layout, nodes[0].state.player
    floors = [
        (seat, layout.entries_of(0, node, np.arange(layout.places.counts[0, seat])).T.copy(), _trembles(node)[:, None])
        for node in nodes
        for seat in [node.state.player]
    ]
    for _ in range(iterations):
        current().check()
        for seat in (first, 1 - first):
            solver.update(seat)
            for actor, entries, trembles in floors:
                if actor == seat:
                    regrets = solver.regrets[entries]
                    solver.regrets[entries] = np.maximum(regrets, trembles * regrets.max(axis=0))
        solver.iteration += 1


def _trembles(node: Node) -> Floats:
    pot = node.state.pot
    trembles: Floats = (TREMBLE * pot / np.maximum(_prices(node), pot)).astype(np.float32)
    return trembles


def _prices(node: Node) -> Ints:
    prices: Ints = np.maximum(np.array(_totals(node)) - node.state.stakes[node.state.player], 0)
    return prices


def _totals(node: Node) -> list[int]:
    return [stake_after(node.state, action) for action in node.actions]


def _offer_with_bets(blueprint: Blueprint, steps: Sequence[RecordedMove]) -> Offer:
    """The search's tree, where each played bet is added to its decision, or takes the place of its like."""
    tree, played = search_tree(steps[0].state), {step.state.history: step for step in steps if step.action[0] == "r"}

    def offer(state: BettingState) -> list[str]:
        actions, game, stake = tree.actions(state), state.game, max(state.stakes)
        totals = {stake_after(state, action) for action in actions}
        if step := played.get(state.history):
            totals = totals - {blueprint.same_size(state, step.total, sorted(totals))} | {step.total}
        return [action_word(game, stake, total) for total in sorted(totals)]

    return offer
