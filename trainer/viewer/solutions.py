"""A solution on show: one from a file, or one that the page asked for."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from trainer.config import Game
from trainer.errors import InputError
from trainer.kernel.arrays import Floats
from trainer.poker.betting.rules import BettingState
from trainer.poker.cards.notation import card_text, parse_cards
from trainer.poker.notation.deals import read_board, street_of_board
from trainer.range_solver.solution import OnRequestSolution
from trainer.range_solver.subgame import Lock
from trainer.viewer.curves import Json, TrainingRecord


@dataclasses.dataclass(frozen=True, eq=False)
class ShownSolution:
    name: str
    solution: OnRequestSolution
    key: str = ""  # in addresses; a file has none
    before: "ShownSolution | None" = None  # the one without the last lock

    @property
    def game(self) -> Game:
        return self.solution.subgame.game

    @property
    def record(self) -> TrainingRecord:
        return TrainingRecord(None, self.solution.iterations)

    def describe(self) -> Json:
        solution = self.solution
        return {
            "kind": "solution",
            "name": self.name,
            "key": self.key,
            "iterations": solution.iterations,
            "approximate": solution.approximate,
            "exploitability_percent": solution.exploitability_percent,
            "reached_target": solution.reached_target,
            "history": solution.history,
            "board": solution.board,
            "locks": len(solution.subgame.locks),
        }

    def misfit(self, states: Sequence[BettingState], cards: Sequence[str]) -> InputError | None:
        """Why the betting or the board is not this solution's, if it is not."""
        own = self.solution.subgame.board
        dealt = iter(parse_cards("".join(cards)))
        if any(sum(next(dealt, 0) for _ in range(street.bit_count())) != street for street in own):
            return InputError(f"this is the solution of {self.solution.board}", "begin the board with those cards")
        try:
            self.solution.actions(states[-1].history)
        except InputError as error:
            return error
        return None

    def actions(self, state: BettingState) -> list[str]:
        """Empty at a decision that the solution lacks."""
        try:
            return self.solution.actions(state.history)
        except InputError:
            return []

    def runout(self, board: str) -> tuple[int, ...]:
        """The cards of each street since the solution's own."""
        dealt = read_board(self.game, street_of_board(self.game, board), board)
        return tuple(dealt[len(self.solution.subgame.board) :])

    def locks_at(self, board: str, state: BettingState) -> list[Lock]:
        locks = [lock for lock in self.solution.subgame.locks if lock.history == state.history]
        return [lock for lock in locks if self.runout(board)[: len(lock.runout)] == lock.runout]

    def ranges(self, board: str, state: BettingState) -> Sequence[Json]:
        """[seat] Raises `UnsavedStreetError`."""
        solution, unit = self.solution, chips_in_unit(self.solution.subgame.origin)
        if state.finished:
            return [{"seat": seat, "reach": solution.reach(board, state.history, seat).tolist()} for seat in (0, 1)]
        decision = solution.decision(board, state.history)
        ranges: list[Json] = [
            {
                "seat": seat,
                "reach": decision.reach[player].tolist(),
                "weight": decision.weight[player].tolist(),
                "equity": _plain(decision.equity[player]),
                "ev": _plain(decision.ev[player] / unit),
                "solved_again": not solution.has_saved(state.street),
            }
            for seat, player in enumerate(map(solution.subgame.seats.index, (0, 1)))
        ]
        locked = sum((lock.strategy.sum(axis=1) for lock in self.locks_at(board, state)), np.zeros(len(solution.hands)))
        ranges[state.player] |= {
            "actions": decision.actions,
            "policy": decision.strategy.tolist(),
            "action_ev": [_plain(row) for row in decision.action_ev / unit],
            "locked": (locked > 0).tolist(),
        }
        return ranges


def chips_in_unit(origin: BettingState) -> int:
    """A run's amounts are shown in big blinds or antes, and a spot's in chips, as its config has them."""
    return 1 if origin.street else origin.game.unit


def check_same_spot(first: ShownSolution, second: ShownSolution) -> None:
    """Ranges, sizes, rake and locks may differ."""
    ours, theirs = _situation(first), _situation(second)
    for key, value in ours.items():
        if value != theirs[key]:
            raise InputError(
                f"the solutions are of different spots: {key} is {value} in the first and {theirs[key]} in the second",
                "view them one at a time",
            )


def _situation(shown: ShownSolution) -> Json:
    subgame, game = shown.solution.subgame, shown.game
    return {
        "the board": "".join(map(card_text, subgame.board)),
        "the history": repr(subgame.history),
        "the pot": subgame.start.pot,
        "the stack": game.stack,
        "the smallest bet": game.unit,
    } | {
        f"game.{key}": getattr(game, key)
        for key in ("ranks", "suits", "hole_cards", "board_cards", "limit_bets", "first_to_act")
    }


def _plain(values: Floats) -> list[float | None]:
    """JSON has no NaN."""
    return [value if math.isfinite(value) else None for value in values.tolist()]
