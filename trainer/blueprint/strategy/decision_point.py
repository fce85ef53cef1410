"""Finding a real decision in the strategy's tree."""

import functools
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trainer.blueprint.strategy.mappings import follow_betting, new_mappings, offer_totals
from trainer.blueprint.strategy.nearest_node import NO_NODE, call_child, raise_count
from trainer.blueprint.strategy.translation import Limits, limits_of, nearest_raises, real_total
from trainer.config import Game
from trainer.kernel.arrays import Floats, Ints, Structs
from trainer.poker.betting.rules import BettingState, action_word, require_unfinished
from trainer.poker.betting.table import fineness
from trainer.poker.betting.tree import round_entries
from trainer.poker.notation.history import replay

_MOST_ACTIONS = 255  # of one node
_REMEMBERED = 1 << 14
_LONGEST_REMEMBERED = 200  # characters; the memory for a line grows as its square
_WORD = re.compile(r"c/?|r[0-9]{0,12}")

_Line = tuple[BettingState, tuple[int, ...]]  # with the larger stake at the start and after each action


class StrategyRows(NamedTuple):
    """Where the strategy of one mapping is in the table."""

    chance: float
    row: int  # bucket 0's
    stride: int
    columns: list[int]  # for each of its actions, its index in `DecisionPoint.actions`; several may share one


class DecisionPoint(NamedTuple):
    """A real decision, with the decisions of the tree that it maps to."""

    state: BettingState
    actions: list[str]
    totals: Ints  # [action] the real stake after it; 0 for a fold
    limits: Limits
    mappings: Structs  # just one, while the betting has kept to the tree
    tree: Structs
    translated: bool  # whether the last action was a bet that the tree lacks

    @property
    def rows(self) -> list[StrategyRows]:
        """Never empty. The rows are the real street's, or the first street's if the tree has no other."""
        rows = []
        for chance, node, block, _, free, *_ in self.mappings.tolist():
            row, stride, first, actions = self.tree[["row", "stride", "first_child", "actions"]][node].item()
            columns = [self._column(node, free, child) for child in range(first, first + actions)]
            rows.append(StrategyRows(chance, block + row, stride, columns))
        return rows

    def shares_of(self, total: int) -> Floats:
        """How much each action counts as the move to this stake. A raise that is not offered lies between two."""
        shares: Floats = (self.totals == total).astype(np.float64)
        stake = max(self.state.stakes)
        if shares.any() or total <= stake:
            return shares
        for chance, node, _, _, free, *_ in self.mappings.tolist():
            lower = upper = call = call_child(self.tree, node)
            share = 1.0
            if raise_count(self.tree, node):
                lower, upper, share = nearest_raises(self.tree, node, node, stake, total)
            if lower == NO_NODE:
                lower = upper if call == NO_NODE else call
            if upper != NO_NODE:
                shares[self._column(node, free, lower)] += chance * share
                shares[self._column(node, free, upper)] += chance * (1 - share)
        return shares

    def _column(self, node: int, free: int, child: int) -> int:
        return int(np.searchsorted(self.totals, real_total(self.tree, node, bool(free), child, self.limits)))


class DecisionFinder:
    """`find` caches its answers, and the betting on the way to them: most new histories extend a known one."""

    def __init__(self, game: Game, tree: Structs) -> None:
        self._game, self._tree, self._entries = game, tree, round_entries(game, tree)
        self._start = _line_of(game, "")
        self._lines: dict[str, _Line] = {}
        self.find = functools.lru_cache(_REMEMBERED)(self._find)

    @functools.cached_property
    def fine_tree(self) -> Structs:
        """With its stakes in chips that are `fineness` times finer, for tables whose chips are not the run's."""
        tree = self._tree.copy()
        tree["stake"] *= fineness(self._game)
        return tree

    def at_table(self, states: Sequence[BettingState]) -> DecisionPoint:
        """For a hand of any blinds and stacks. Its amounts are scaled so that the pot after a limp is the run's."""
        rate = int(self.fine_tree[0]["stake"]) / max(states[0].stakes)
        stakes = [int(self.fine_tree[0]["stake"])]
        for before, after in itertools.pairwise(states):
            is_raise = max(after.stakes) > max(before.stakes)
            stakes.append(max(round(max(after.stakes) * rate), stakes[-1] + 1) if is_raise else stakes[-1])
        return _decision_point(self.fine_tree, self._entries, states[-1], tuple(stakes))

    def _find(self, history: str) -> DecisionPoint:
        return _decision_point(self._tree, self._entries, *(self._extend(history) or _line_of(self._game, history)))

    def _extend(self, history: str) -> _Line | None:
        """None unless the history is short and in its standard spelling."""
        end = len(history)
        if end > _LONGEST_REMEMBERED or len("".join(words := _WORD.findall(history))) < end:
            return None
        if len(self._lines) > _REMEMBERED:
            self._lines.clear()
        known = len(words)
        while (line := self._lines.get(history[:end])) is None and known:
            known -= 1
            end -= len(words[known])
        state, stakes = line or self._start
        for word in words[known:]:
            state, end = state.after(word.rstrip("/")), end + len(word)
            if state.history != history[:end]:
                return None
            stakes = (*stakes, max(state.stakes))
            self._lines[state.history] = state, stakes
        return state, stakes


def _line_of(game: Game, history: str) -> _Line:
    states = replay(game, history)
    return states[-1], tuple(max(state.stakes) for state in states)


def _decision_point(tree: Structs, entries: Structs, state: BettingState, stakes: tuple[int, ...]) -> DecisionPoint:
    """`stakes` are in the tree's chips. The answer is in the state's own, since it goes by shares of the pot."""
    require_unfinished(state)
    game, stake, legal = state.game, max(state.stakes), state.raise_range
    least, most = (legal[0], legal[-1]) if legal else (stake, stake)
    limits, mappings = limits_of(state.stakes[state.player], stake, state.bets, least, most), new_mappings()
    count, translated = follow_betting(tree, entries, np.array(stakes[1:], np.int32), mappings)
    mappings.resize(count, refcheck=False)  # quicker than copying records
    totals = np.empty(2 * count * _MOST_ACTIONS, np.int32)
    totals = totals[: offer_totals(tree, mappings, limits, totals)].copy()
    actions = [action_word(game, stake, total) for total in totals.tolist()]
    return DecisionPoint(state, actions, totals, limits, mappings, tree, translated)
