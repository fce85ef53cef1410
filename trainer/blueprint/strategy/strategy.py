"""Looking up a trained strategy."""

import itertools
import math
import numbers
import random
import time
from collections.abc import Sequence

import numpy as np

from trainer.blueprint.abstraction.lookup import buckets_on
from trainer.blueprint.strategy.decision_point import DecisionFinder, DecisionPoint
from trainer.blueprint.strategy.depths import require_depth
from trainer.blueprint.strategy.mappings import is_untrained, mix_mappings
from trainer.blueprint.strategy.profile import Profile
from trainer.blueprint.strategy.state import State, state_of
from trainer.config import Config, Game
from trainer.errors import InputError
from trainer.kernel.arrays import Floats
from trainer.kernel.direct import Direct
from trainer.poker.betting.rules import BettingState, Kind, require_unfinished
from trainer.poker.betting.table import SLUMBOT, seated, table_of
from trainer.poker.cards.notation import card_text
from trainer.poker.notation.deals import check_text, read_board, read_deal
from trainer.poker.notation.history import is_slumbots, replay

Chips = Sequence[int]


def deadline_in(seconds: float | None) -> float:
    """On the monotonic clock."""
    if seconds is None:
        return math.inf
    if not isinstance(seconds, numbers.Real) or not float(seconds) > 0:
        raise InputError(f"`seconds=` is {seconds!r}", "give a number above 0, or leave it out")
    return time.monotonic() + float(seconds)


class Strategy:
    """The average strategy of both seats. Get one from `trainer.load_strategy`.

    Attributes:
        hands: The name of every hand, in the order of the arrays' rows.
        iterations: How long it was trained.
    """

    def __init__(self, config: Config, iterations: int, profile: Profile) -> None:
        self.iterations = iterations
        self._config, self._game, self._profile = config, config.game, profile
        self._hand_numbers = {cards: number for number, cards in enumerate(profile.buckets.deck.hands.tolist())}
        self.hands = [card_text(cards) for cards in self._hand_numbers]
        self._points = DecisionFinder(config.game, profile.tree)
        self._mix_mappings = Direct(mix_mappings)

    def __reduce__(self) -> tuple[object, ...]:
        """Its caches and compiled code are not pickled."""
        return Strategy, (self._config, self.iterations, self._profile)

    def policy(
        self,
        hole: str,
        board: str = "",
        history: str = "",
        *,
        blinds: Chips | None = None,
        ante: int | None = None,
        stacks: Chips | None = None,
        seconds: float | None = None,
    ) -> dict[str, float]:
        """The probability of each action, for the player to act.

        Any legal history gets legal actions. A blueprint translates off-tree bets, and is uniform where training never
        came. A bot solves from the flop on.

        Args:
            hole: Cards such as "AsKd", or a class such as "AKs" where suits do not matter.
            board: All the board cards so far, such as "Qh7c2d".
            history: The betting from the deal, such as "r6c/c". `rN` raises to N chips over the whole hand.
            blinds: The small and the big one, such as (50, 100). The history and the answer are then in those chips.
            ante: Each player's. `rN` counts it, like the blinds.
            stacks: By seat, at the start of the hand. By default both are as deep as in the run.
            seconds: A deadline. The bot then gives the best answer that is ready.
        """
        deadline = deadline_in(seconds)
        state, hand, dealt = self._read(self._table(history, blinds, ante, stacks), hole, board, history)
        actions, rows = self._answer(state, dealt, hand, 1, deadline)
        return dict(zip(self._at_table(state, actions), rows.tolist()[0], strict=True))

    def act(
        self,
        hole: str,
        board: str = "",
        history: str = "",
        *,
        blinds: Chips | None = None,
        ante: int | None = None,
        stacks: Chips | None = None,
        seconds: float | None = None,
        seed: int | None = None,
        rng: random.Random | np.random.Generator | None = None,
    ) -> str:
        """One action, drawn from `policy`, which describes the other arguments.

        Args:
            seed: Gives the same action for the same cards and history, and independent ones elsewhere.
            rng: In place of `seed`. Pass one generator to every call for a session that mixes and can be repeated.
        """
        if seed is not None and (not isinstance(seed, numbers.Integral) or rng is not None):
            raise TypeError("give either seed, a whole number, or rng, a generator")
        if rng is not None and not isinstance(rng, random.Random | np.random.Generator):
            raise TypeError(f"rng must be a random.Random or a numpy.random.Generator, not {type(rng).__name__}")
        deadline = deadline_in(seconds)
        state, hand, dealt = self._read(self._table(history, blinds, ante, stacks), hole, board, history)
        if seed is not None:
            rng = random.Random(f"{int(seed)} {hand} {dealt} {state.history}")
        return self._draw(state, dealt, hand, (rng or random).random(), deadline)

    def policies(
        self,
        board: str = "",
        history: str = "",
        *,
        blinds: Chips | None = None,
        ante: int | None = None,
        stacks: Chips | None = None,
    ) -> tuple[list[str], Floats]:
        """The actions, and their probabilities as [hand, action]. Hands that the board blocks get zeros.

        Args:
            board: All the board cards so far, such as "Qh7c2d".
            history: The betting from the deal, such as "r6c/c". `rN` raises to N chips over the whole hand.
            blinds: The small and the big one, such as (50, 100). The history and the answer are then in those chips.
            ante: Each player's. `rN` counts it, like the blinds.
            stacks: By seat, at the start of the hand. By default both are as deep as in the run.
        """
        check_text(board=board, history=history)
        return self._policies(self._decision(self._table(history, blinds, ante, stacks), history), board)

    def reach(
        self,
        board: str = "",
        history: str = "",
        seat: int | None = None,
        *,
        blinds: Chips | None = None,
        ante: int | None = None,
        stacks: Chips | None = None,
    ) -> Floats:
        """For each hand, the probability that a seat's own actions lead here. Hands that the board blocks get zero.

        Args:
            board: All the board cards so far, such as "Qh7c2d".
            history: The betting from the deal, such as "r6c/c". `rN` raises to N chips over the whole hand.
            blinds: The small and the big one, such as (50, 100). The history and the answer are then in those chips.
            ante: Each player's. `rN` counts it, like the blinds.
            stacks: By seat, at the start of the hand. By default both are as deep as in the run.
            seat: 0 for the small blind, 1 for the big blind. By default the player to act, or the last who did.
        """
        check_text(board=board, history=history)
        if seat is not None and not isinstance(seat, numbers.Integral):
            raise TypeError(f"seat must be 0 or 1, not {type(seat).__name__}")
        if seat not in (None, 0, 1):
            raise InputError(f"there is no seat {seat}", "give 0 for the small blind or 1 for the big blind")
        return self._reach(replay(self._table(history, blinds, ante, stacks), history), board, seat)

    def state(
        self, history: str = "", *, blinds: Chips | None = None, ante: int | None = None, stacks: Chips | None = None
    ) -> State:
        """Who acts, what is in the pot and what is legal, or that the hand is over.

        Args:
            history: The betting from the deal, such as "r6c/c". `rN` raises to N chips over the whole hand.
            blinds: The small and the big one, such as (50, 100). The history and the answer are then in those chips.
            ante: Each player's. `rN` counts it, like the blinds.
            stacks: By seat, at the start of the hand. By default both are as deep as in the run.
        """
        check_text(history=history)
        return state_of(replay(self._table(history, blinds, ante, stacks), history)[-1])

    def _table(
        self, history: str, blinds: Chips | None = None, ante: int | None = None, stacks: Chips | None = None
    ) -> Game:
        """The game that a history is of. Slumbot's prefix implies its table."""
        check_text(history=history)
        if is_slumbots(history) and self._game.stack:
            usual = self._game.model_copy(
                update={key: getattr(SLUMBOT, key) for key in ("blinds", "ante", "stack_depth")}
            )
            return self._seated(table_of(usual, blinds, ante, stacks))
        if blinds is None and ante is None and stacks is None:
            return self._game
        return self._seated(table_of(self._game, blinds, ante, stacks))

    def _warm_up(self) -> None:
        """Compiles all that an answer may need."""
        point = self._points.find("")
        self._look_up(point, (0,), 0, 1)
        point.shares_of(int(point.totals[-1]) + 1)

    def _own_game(self) -> Game:
        return self._game

    def _seated(self, table: Game) -> Game:
        return seated(self._game, table)

    def _require_depth(self, game: Game) -> None:
        require_depth(self._game, game)

    def _decision(self, game: Game, history: str) -> BettingState:
        if game is self._game:
            return self._points.find(history).state
        require_unfinished(state := replay(game, history)[-1])
        return state

    def _point(self, state: BettingState) -> DecisionPoint:
        if state.game is self._game:
            return self._points.find(state.history)
        self._require_depth(state.game)
        return self._points.at_table(replay(state.game, state.history))

    def _read(self, game: Game, hole: str, board: str, history: str) -> tuple[BettingState, int, list[int]]:
        check_text(hole=hole, board=board)
        state = self._decision(game, history)
        cards, dealt = read_deal(game, state.street, hole, board)
        return state, self._hand_numbers[cards], dealt

    def _answer(
        self, state: BettingState, dealt: Sequence[int], first_hand: int, hands: int, deadline: float = math.inf
    ) -> tuple[list[str], Floats]:
        """The actions, and [hand, action] their probabilities for some adjacent hands. A look-up is always on time."""
        return self._look_up(self._point(state), dealt, first_hand, hands)

    def _look_up(
        self, point: DecisionPoint, dealt: Sequence[int], first_hand: int, hands: int
    ) -> tuple[list[str], Floats]:
        rows = np.zeros((hands, len(point.actions)))
        self._mix_mappings(
            self._profile, point.mappings, point.limits, point.totals, np.array(dealt, np.int64), first_hand, rows
        )
        return point.actions, rows

    def _draw(self, state: BettingState, dealt: Sequence[int], hand: int, left: float, deadline: float) -> str:
        """The action that a random number in [0, 1) picks."""
        actions, rows = self._answer(state, dealt, hand, 1, deadline)
        for word, probability in zip(self._at_table(state, actions), rows.tolist()[0], strict=True):
            if probability:
                chosen, left = word, left - probability
                if left < 0:
                    break
        return chosen

    def _policies(self, state: BettingState, board: str) -> tuple[list[str], Floats]:
        actions, rows = self._answer(state, read_board(state.game, state.street, board), 0, len(self.hands))
        return list(self._at_table(state, actions)), rows

    def _at_table(self, state: BettingState, actions: list[str]) -> list[str]:
        return actions if state.game is self._game else list(map(state.at_table, actions))

    def _reach(self, states: Sequence[BettingState], board: str, seat: int | None = None) -> Floats:
        last = states[-1]
        dealt = read_board(last.game, last.street, board, run_out=last.kind == Kind.SHOWDOWN)
        reach: Floats = (self._profile.buckets.deck.hands & sum(dealt) == 0).astype(np.float64)
        for before, after in itertools.pairwise(states):
            if before.player == (last.player if seat is None else seat):
                reach *= self._chance_of(before, after, dealt[: before.street + 1])
        return reach

    def _diagnose(self, hole: str, board: str, history: str) -> tuple[bool, bool]:
        """Whether the last action was a bet that had to be translated, and whether training never came here."""
        state, hand, dealt = self._read(self._game, hole, board, history)
        (tree, buckets, weights), point = self._profile, self._point(state)
        bucket = buckets_on(buckets, dealt, np.array([hand]))[0]
        return point.translated, is_untrained(tree, weights, point.mappings, bucket)

    def _chance_of(self, before: BettingState, after: BettingState, dealt: Sequence[int]) -> Floats:
        """[hand] that the player to act takes this step."""
        point = self._point(before)
        shares = point.shares_of(0 if after.kind == Kind.FOLD else max(after.stakes))
        chances: Floats = self._look_up(point, dealt, 0, len(self.hands))[1] @ shares
        return chances
