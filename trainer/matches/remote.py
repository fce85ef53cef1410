"""What the ACPC and Slumbot clients share: our view of a hand, our action in it, and the score."""

import itertools
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from trainer.blueprint.strategy.strategy import Strategy, deadline_in
from trainer.config import Game
from trainer.errors import InputError, TrainerError
from trainer.evaluation.estimate import WinRate, estimate_from_sums
from trainer.poker.betting.rules import BettingState
from trainer.poker.notation.deals import read_board, read_deal

_LONGEST_QUOTE = 200


class TableError(TrainerError):
    """The table cannot be reached, or has broken its protocol."""


class View(NamedTuple):
    """A hand as our seat sees it, in the table's chips. Cards that it has not seen are 0."""

    states: Sequence[BettingState]  # at the start and after each action
    seat: int
    holes: list[int]  # [seat]
    board: list[int]  # [street]

    @property
    def state(self) -> BettingState:
        return self.states[-1]

    @property
    def our_turn(self) -> bool:
        return not self.state.finished and self.state.player == self.seat


class FinishedHand(NamedTuple):
    view: View
    won: int  # by our seat


Decide = Callable[[View], str]


def read_view(states: Sequence[BettingState], seat: int, ours: str, theirs: str, board: str) -> View:
    """Refuses cards that cannot have been dealt in this hand."""
    state = states[-1]
    dealt = read_board(state.game, state.street, board, run_out=state.finished)
    holes = [read_deal(state.game, len(dealt) - 1, cards, board)[0] if cards else 0 for cards in (ours, theirs)]
    if not holes[0] or holes[0] & holes[1]:
        raise InputError("our hole cards are missing, or held by the opponent too")
    unseen = itertools.repeat(0, state.game.streets - len(dealt))
    return View(states, seat, holes[::-1] if seat else holes, [*dealt, *unseen])


def quoted(text: object) -> str:
    """A server's words, short and with nothing that a terminal would obey."""
    whole = str(text)
    return repr(whole[:_LONGEST_QUOTE]) + "..." * (len(whole) > _LONGEST_QUOTE)


def reason_of(error: BaseException) -> str:
    words = (getattr(error, "strerror", None) or str(error))[:_LONGEST_QUOTE].split()
    return " ".join(words) or type(error).__name__


class RemotePlayer:
    """A strategy at a table that is not its own."""

    def __init__(self, strategy: Strategy, table: Game, seed: int, seconds: float | None) -> None:
        self._strategy, self._game, self._seconds = strategy, strategy._seated(table), seconds
        self._dice = random.Random(seed)
        strategy._require_depth(self._game)

    def decide(self, view: View) -> str:
        """An ACPC word that is legal at the table."""
        deadline, state = deadline_in(self._seconds), view.state._replace(game=self._game)
        hand = self._strategy._hand_numbers[view.holes[view.seat]]
        return self._strategy._draw(state, view.board[: state.street + 1], hand, self._dice.random(), deadline)


class Score(NamedTuple):
    hands: int = 0
    chips: int = 0
    squares: int = 0

    def after(self, won: int) -> "Score":
        return Score(self.hands + 1, self.chips + won, self.squares + won**2)

    def estimate(self, table: Game) -> WinRate:
        return estimate_from_sums(self.chips, self.squares, self.hands, table.unit, hands_per_deal=1)
