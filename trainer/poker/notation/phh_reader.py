"""One hand's PHH fields, checked and replayed. PHH's `p1` is the big blind, our seat 1."""

import itertools
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from trainer.config import Game
from trainer.errors import InputError
from trainer.poker.betting.rules import BettingState, Kind, raise_word
from trainer.poker.cards.deck import deck_of
from trainer.poker.cards.notation import card_text, parse_cards
from trainer.poker.notation.stakes import UNKNOWN, SkippedError, Stakes, read_amount, read_stakes

MAX_ACTIONS = 500

_SEATS = {"p1": 1, "p2": 0}
_ROUNDING = 3  # chips by which a legal bet may seem to fall short
_UNKNOWN_CARD = re.compile(r"\?.|.\?")
_CARD = re.compile(r"10.|..?")


class RecordedMove(NamedTuple):
    state: BettingState
    action: str  # an ACPC word. PHH also allows a fold with no bet to face

    @property
    def total(self) -> int:
        """The player's stake after it; 0 for a fold."""
        return 0 if self.action == "f" else max(self.state.after(self.action).stakes)


class RecordedHand(NamedTuple):
    players: tuple[str, str]  # [seat]
    holes: tuple[int, int]  # [seat] 0 unless both cards are known
    board: tuple[int, ...]  # [street] the cards that came on it, for as long as they are known
    steps: list[RecordedMove]
    big_blind: float  # in the steps' chips
    depth: float | None
    table: Game


def check_holdem(run: Game) -> None:
    if (run.hole_cards, run.board_cards) != (2, (0, 3, 1, 1)) or run.is_six_plus:
        raise InputError("the run does not play Texas hold'em, so no PHH hand is of its game", "give a hold'em run")


def read_hand(run: Game, fields: Mapping[str, Any]) -> RecordedHand:
    """Raises `SkippedError` for a hand of another game, and `InputError` for a broken one."""
    _check_game(run, fields)
    actions = fields.get("actions")
    if not isinstance(actions, list) or not all(isinstance(action, str) for action in actions):
        raise InputError("actions is missing, or is not a list of strings", "correct it")
    if len(actions) > MAX_ACTIONS:
        raise InputError(f"it has over {MAX_ACTIONS} actions, the limit", "check that it is one hand")
    words = [action.partition("#")[0].split() for action in actions]
    stakes = read_stakes(run, fields, _largest_stake(words))
    _check_order(fields, words)
    replay = _Replay(stakes)
    for number, action in enumerate(words, start=1):
        try:
            replay.follow(action)
        except InputError as error:
            raise error.within(f"action {number}, {' '.join(action)[:40]!r}") from None
    if replay.seen & ~int(deck_of(run).cards.sum()):
        raise SkippedError("cards that the run's deck lacks")
    names = fields.get("players")
    names = names if isinstance(names, list) and len(names) == 2 else ["", ""]
    first, second = (_name(name) or default for name, default in zip(names, _SEATS, strict=True))
    small, big = (cards if cards.bit_count() == 2 else 0 for cards in replay.holes)
    return RecordedHand(
        (second, first), (small, big), replay.known_board, replay.steps, stakes.big_blind, stakes.depth, stakes.game
    )


def _name(given: object) -> str:
    """Some sites number their players."""
    is_name = isinstance(given, str) or (isinstance(given, int) and given.bit_length() <= 128)
    return str(given) if is_name else ""


def _check_game(run: Game, fields: Mapping[str, Any]) -> None:
    variant, stacks = fields.get("variant"), fields.get("starting_stacks")
    if not isinstance(variant, str):
        raise InputError("variant is missing", "add it, as in variant = 'NT'")
    if (variant := variant.strip().upper()) not in ("NT", "FT"):
        raise SkippedError("not Texas hold'em")
    if isinstance(stacks, list) and len(stacks) > 2:
        raise SkippedError("not heads-up")
    if (variant == "FT") != bool(run.limit_bets):
        raise SkippedError("no-limit, and the run is limit" if run.limit_bets else "limit, and the run is no-limit")


def _check_order(fields: Mapping[str, Any], words: Sequence[list[str]]) -> None:
    """Blinds listed from the big one on make `p1` the small blind, unless `p2` opens: then they go by player."""
    first, second = (read_amount(blind, "a blind") for blind in fields["blinds_or_straddles"])
    opener = next((action[0] for action in words if action and action[0] in _SEATS), None)
    if first > second and opener == "p1":
        raise SkippedError("another order of play than the run's")


def _largest_stake(words: Sequence[list[str]]) -> Fraction:
    streets = itertools.groupby(words, lambda action: action[:2] == ["d", "db"])
    bets = ([each[2] for each in street if len(each) == 3 and each[1] == "cbr"] for _, street in streets)
    return sum((read_amount(street[-1], f"the bet {street[-1][:40]!r}") for street in bets if street), Fraction(0))


class _Replay:
    def __init__(self, stakes: Stakes) -> None:
        self._stakes, self._state, self._folded = stakes, BettingState.start(stakes.game), False
        self._board: list[int] = []  # 0 for an unknown card
        self._earlier, self._bet = Fraction(0), stakes.blind  # the table's amounts, on earlier streets and this one
        self.steps: list[RecordedMove] = []
        self.holes, self.seen = [0, 0], 0

    @property
    def known_board(self) -> tuple[int, ...]:
        counts = self._state.game.board_cards
        streets = (self._board[start:end] for start, end in itertools.pairwise([0, *itertools.accumulate(counts)]))
        dealt = zip(map(sum, streets), counts, strict=True)
        return tuple(cards for cards, _ in itertools.takewhile(lambda each: each[0].bit_count() == each[1], dealt))

    def follow(self, words: list[str]) -> None:
        match words:
            case [] | ["p1" | "p2", "sm"] | ["p1" | "p2", "sm", "-"]:
                pass
            case ["d", "dh", "p1" | "p2" as player, cards] | ["p1" | "p2" as player, "sm", cards]:
                self._show(_SEATS[player], _read_cards(cards))
            case ["d", "db", cards]:
                self._deal(_read_cards(cards))
            case ["p1" | "p2" as player, "f" | "cc" as verb]:
                self._act(player, verb, None)
            case ["p1" | "p2" as player, "cbr", amount]:
                self._act(player, "cbr", read_amount(amount, "the bet"))
            case _:
                raise InputError("that is no action of heads-up hold'em", "write one such as 'p2 cbr 6' or 'p1 cc'")

    def _show(self, seat: int, cards: list[int]) -> None:
        for card in cards:
            if not card & self.holes[seat]:
                self._take(card)
                self.holes[seat] |= card
        if len(cards) > 2 or self.holes[seat].bit_count() > 2:
            raise InputError("the player would hold more than two cards", "correct the cards")
        if cards[0] and cards[1:] == cards[:1]:
            raise InputError(f"{card_text(cards[0])} is dealt twice", "correct the cards")

    def _deal(self, cards: list[int]) -> None:
        state = self._state
        over = state.finished or self._folded
        if over and len(self._board) >= sum(state.game.board_cards):
            return  # run twice
        if not over and len(self._board) + len(cards) > self._cards_due:
            raise InputError("these cards are not due yet", "finish the betting before them")
        for card in cards:
            self._take(card)
        self._board += cards

    def _take(self, card: int) -> None:
        if card & self.seen:
            raise InputError(f"{card_text(card)} is dealt twice", "correct the cards")
        self.seen |= card

    @property
    def _cards_due(self) -> int:
        return sum(self._state.game.board_cards[: self._state.street + 1])

    def _act(self, player: str, verb: str, amount: Fraction | None) -> None:
        state = self._state
        if state.finished or self._folded:
            if state.kind == Kind.SHOWDOWN and state.stakes[0] == state.game.stack and verb == "cc":
                return  # some sites have the deeper player check the hand down
            raise InputError("the hand is over", "remove the action")
        if _SEATS[player] != state.player:
            raise InputError(f"it is not {player}'s turn", "note that heads-up, p1 is the big blind and p2 the button")
        if len(self._board) < self._cards_due:
            raise InputError("the street's cards are not dealt", "add them before it, as in 'd db Qh7c2d'")
        if amount is None:
            action = "f" if verb == "f" else "c"
        else:
            state, action = self._raise(state, amount) if state.game.stack else self._limit_raise(state, amount)
            self._bet = amount
        self.steps.append(RecordedMove(state, action))
        self._folded = action == "f"
        self._state = state if self._folded else state.after(action)
        if self._state.street > state.street:
            self._earlier, self._bet = self._earlier + self._bet, Fraction(0)

    def _raise(self, state: BettingState, amount: Fraction) -> tuple[BettingState, str]:
        """What the other player cannot match counts for nothing."""
        stakes, legal = self._stakes, state.raise_range
        total = state.earlier_stake + round(amount * stakes.rate)
        left = stakes.stacks[state.player] - self._earlier
        if amount == UNKNOWN or (amount - left) * stakes.rate > _ROUNDING:
            raise InputError(f"the player has only {float(left):g}", "correct the bet or starting_stacks")
        if not legal:
            return state, "c"
        if self._earlier + amount >= min(stakes.stacks):
            total = legal[-1]
        if total < legal[0] - _ROUNDING:
            least = float((legal[0] - state.earlier_stake) / stakes.rate)
            raise InputError(f"the smallest bet there is {least:g}", "give the player's total on the street")
        return state, f"r{min(max(total, legal[0]), legal[-1])}"

    def _limit_raise(self, state: BettingState, amount: Fraction) -> tuple[BettingState, str]:
        """The table's cap is not recorded: it is the run's, or as much higher as the betting shows."""
        game = state.game
        if self._earlier + amount >= min(self._stakes.stacks):
            raise SkippedError("an all-in at limit")
        if not state.raise_range:
            caps = list(game.max_raises_per_street)
            caps[state.street] = state.bets + 1
            game = game.model_copy(update={"max_raises_per_street": tuple(caps)})
            state = state._replace(game=game)
            self.steps = [RecordedMove(step.state._replace(game=game), step.action) for step in self.steps]
        due = state.raise_range[0] - state.earlier_stake
        if abs(amount * self._stakes.rate - due) > _ROUNDING * (state.bets + 1):
            raise InputError(f"the only bet there is {float(due / self._stakes.rate):g}", "correct it")
        return state, raise_word(game, 0)


def _read_cards(text: str) -> list[int]:
    return [0 if _UNKNOWN_CARD.fullmatch(card) else sum(parse_cards(card)) for card in _CARD.findall(text)]
