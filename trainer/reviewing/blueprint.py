"""The run's strategy, asked about a played hand in that hand's own chips."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trainer.blueprint.strategy import Strategy
from trainer.blueprint.strategy.decision_point import DecisionPoint
from trainer.blueprint.strategy.loading import Trained
from trainer.kernel.arrays import Floats
from trainer.poker.betting.rules import BettingState
from trainer.poker.betting.table import fineness
from trainer.poker.betting.tree import round_entries
from trainer.poker.notation.phh_reader import RecordedMove
from trainer.reviewing.balanced import BalancedRanges

FLOOR = 0.001  # every hand is taken to make each played move at least this often
RARE_BET = 0.02  # of a range; the rarer a bet is than this, the more its range is taken from `balanced.py`
_SAME_SIZE = 0.05  # of a raise


class Options(NamedTuple):
    """One hand's choices at a decision, with the move that was played among them."""

    totals: list[int]  # [action] the player's stake after it; 0 for a fold
    chances: list[float]
    evs: list[float]  # in chips: the share of the pot, less what is still to be put in
    error: float | None = None  # the standard error of the best EV less the played one, if they are sampled


class Blueprint:
    def __init__(self, trained: Trained) -> None:
        self._strategy = Strategy(trained.config, trained.iterations, trained.profile)
        self.game, self.chip = trained.config.game, fineness(trained.config.game)  # one of the run's
        self.profile = trained.profile._replace(tree=self._strategy._points.fine_tree)
        self.entries, self.deck = round_entries(self.game, self.profile.tree), self.profile.buckets.deck
        self._balanced = BalancedRanges(self.deck)

    def point(self, steps: Sequence[RecordedMove]) -> DecisionPoint:
        """The decision of the last step."""
        return self._strategy._points.at_table([step.state for step in steps])

    def policies(self, point: DecisionPoint, board: Sequence[int]) -> Floats:
        """[hand, action]"""
        return self._strategy._look_up(point, board[: point.state.street + 1], 0, len(self.deck.hands))[1]

    def ranges(self, steps: Sequence[RecordedMove], board: Sequence[int]) -> Floats:
        """[seat, hand] at the decision of the last step. No hand that the board leaves has a weight of zero."""
        ranges = np.ones((2, len(self.deck.hands)))
        for count, (state, _) in enumerate(steps[:-1], start=1):
            dealt = board[: state.street + 1]
            ranges[state.player] = self._range_after(steps[:count], dealt, self.on_board(ranges, dealt)[state.player])
        return self.on_board(ranges, board[: steps[-1].state.street + 1])

    def _range_after(self, steps: Sequence[RecordedMove], board: Sequence[int], before: Floats) -> Floats:
        """A bet between two sizes brings both sizes' ranges, in the shares in which it is read as either."""
        point, state, total = self.point(steps), steps[-1].state, steps[-1].total
        shares = point.shares_of(self.same_size(state, total, point.totals.tolist()) or total)
        by_action = before[:, None] / before.sum() * np.maximum(self.policies(point, board), FLOOR)
        frequencies, stake = by_action.sum(axis=0), max(state.stakes)
        trust = np.where(point.totals > stake, np.minimum(frequencies / RARE_BET, 1) ** 2, 1)
        after: Floats = (by_action * (shares * trust / frequencies)).sum(axis=1)
        if untrusted := (shares * (1 - trust)).sum():
            after += untrusted * self._balanced.of_bet(before, sum(board), (total - stake) / (2 * stake))
        return after if shares.any() else before  # a limp, in a run without limps

    def on_board(self, ranges: Floats, board: Sequence[int]) -> Floats:
        """Without the hands that it blocks, and with weights that stay well inside a float32."""
        possible = self.deck.hands & sum(board) == 0
        scaled: Floats = np.maximum(ranges / (ranges * possible).max(axis=1, keepdims=True), FLOOR**3) * possible
        return scaled

    def same_size(self, state: BettingState, played: int, totals: Sequence[int]) -> int | None:
        """The raise among `totals` that the played one differs from only by rounding."""
        stake = max(state.stakes)
        if played in totals:
            return played
        if played <= stake or played == state.game.stack:
            return None
        slack = max(_SAME_SIZE * (played - stake), self.chip / 2)
        near = [total for total in totals if stake < total != state.game.stack and abs(total - played) <= slack]
        return min(near, key=lambda total: abs(total - played), default=None)
