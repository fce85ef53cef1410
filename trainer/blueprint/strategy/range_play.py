"""How a strategy plays the whole range that it brings to a decision."""

import math
from typing import NamedTuple

from trainer.blueprint.strategy.strategy import Strategy
from trainer.config import Game
from trainer.kernel.arrays import Floats
from trainer.poker.betting.rules import BettingState
from trainer.poker.cards.notation import card_text
from trainer.poker.notation.deals import read_board
from trainer.poker.notation.history import replay


class RangePlay(NamedTuple):
    state: BettingState
    board: str
    actions: list[str]
    strategy: Floats  # [hand, action]
    reach: Floats  # [hand]

    @property
    def position(self) -> str:
        return "oop" if self.state.player == self.state.game.oop_seat(self.state.street) else "ip"

    @property
    def frequencies(self) -> dict[str, float]:
        """NaN where the strategy never comes."""
        whole, columns = math.fsum(self.reach) or math.nan, zip(self.actions, self.strategy.T, strict=True)
        return {action: math.fsum(self.reach * shares) / whole for action, shares in columns}


def range_play(strategy: Strategy, game: Game, board: str, history: str) -> RangePlay:
    state = strategy._decision(game, history)
    actions, rows = strategy._policies(state, board)
    cards = "".join(map(card_text, read_board(state.game, state.street, board)))
    return RangePlay(state, cards, actions, rows, strategy._reach(replay(game, history), board))
