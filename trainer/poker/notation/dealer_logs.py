"""The log of an ACPC dealer, as PHH hands. It records no blinds or stacks: only the name of the game's definition."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from trainer.config import Game
from trainer.config.mistake import described
from trainer.errors import InputError
from trainer.poker.betting.rules import BettingState, Kind
from trainer.poker.cards.notation import parse_cards
from trainer.poker.notation.history import is_spelt_as, replay
from trainer.poker.notation.phh_writer import hand_text
from trainer.poker.notation.stakes import SkippedError

STATE_LINE = re.compile(r"^[ \t]*STATE:", re.MULTILINE)

_HEADER = re.compile(r"^# name/game/hands/seed \S+ (.+) [0-9]+ [0-9]+[ \t]*$", re.MULTILINE)
_CARDS = "(?:[2-9TJQKA][cdhs])*"
_AMOUNT = r"-?[0-9]{1,12}(?:\.[0-9]{1,12})?"
_STATE = re.compile(
    rf"STATE:([0-9]{{1,12}}):([fcr0-9/]*):({_CARDS}(?:\|{_CARDS})+)((?:/{_CARDS})*):({_AMOUNT})(?:\|{_AMOUNT})+:(.*)"
)


class LoggedTable(NamedTuple):
    game: Game
    first_seat: int  # our number for the seat that the log lists first
    card_names: dict[int, int]  # for `str.translate`


class LoggedHand(NamedTuple):
    name: str
    state: re.Match[str] | None  # None if the line is not understood

    @property
    def is_heads_up(self) -> bool:
        return bool(self.state and self.state[3].count("|") == 1)


class LoggedMatch(NamedTuple):
    definition: str  # the game's file, as the dealer was given it; empty if the log does not say
    hands: list[LoggedHand]

    @property
    def is_limit(self) -> bool | None:
        """None if nobody raises."""
        betting = "".join(hand.state[2] for hand in self.hands if hand.state)
        return not re.search("[0-9]", betting) if "r" in betting else None

    def fits(self, table: LoggedTable) -> bool:
        """Whether every hand is legal there, and pays what the log says."""
        try:
            for hand in self.hands:
                if hand.state and hand.is_heads_up:
                    _replayed(hand.state, table)
        except InputError:
            return False
        return True

    def shows_stack(self, game: Game) -> bool:
        return any(re.search(f"r{game.stack}[cf]", hand.state[2]) for hand in self.hands if hand.state)


def matches_in(text: str) -> Iterator[LoggedMatch]:
    """Logs that were joined have a header each."""
    parts = ["", *_HEADER.split(text)]
    for definition, part in zip(parts[::2], parts[1::2], strict=True):
        lines = [line.strip() for line in part.splitlines() if STATE_LINE.match(line)]
        if lines:
            yield LoggedMatch(
                definition, [LoggedHand(line.split(":")[1][:12], _STATE.fullmatch(line)) for line in lines]
            )


def phh_fields(logged: LoggedHand, table: LoggedTable | None, run: Game) -> Mapping[str, Any]:
    """`table` is None only where no hand is heads-up."""
    if not (state := logged.state):
        raise InputError("its line is cut short or damaged", "write it as in STATE:0:r300f:Jd9c|AsKs:-100|100:A|B")
    if not table or not logged.is_heads_up:
        raise SkippedError("not heads-up")
    game = table.game
    if (game.hole_cards, game.board_cards) != (run.hole_cards, run.board_cards):
        raise SkippedError("not Texas hold'em")
    if (game.ranks, game.suits) != (run.ranks, run.suits):
        raise SkippedError("another deck than the run's")
    if game.first_to_act != run.first_to_act:
        raise SkippedError("another order of play than the run's")
    hand, won = _replayed(state, table)
    by_seat = slice(None, None, -1 if table.first_seat else 1)
    groups = (*state[3].split("|")[by_seat], *state[4].split("/"))
    cards = [parse_cards(group.translate(table.card_names)) for group in groups]
    if len({card for group in cards for card in group}) < sum(map(len, cards)):
        raise InputError("a card is dealt twice", "correct the cards")
    holes, board = [sum(group) for group in cards[:2]], [sum(group) for group in cards[2:]]
    if len(board) > game.streets or any(len(group) != due for group, due in zip(cards[2:], game.board_cards)):  # noqa: B905
        raise InputError(f"{described(state[4])} is no board", "write one such as /Kd8s5c/3h")
    names = [*state[6].split("|"), ""][:2][by_seat]
    fields = tomllib.loads(hand_text(hand, holes, board + [0] * (game.streets - len(board)), ["", ""], won))
    return fields | {"players": names[::-1]}


def _replayed(state: re.Match[str], table: LoggedTable) -> tuple[BettingState, int]:
    """The final state, and what seat 0 won."""
    end, won = replay(table.game, state[2])[-1], float(state[5]) * (-1 if table.first_seat else 1)
    if not end.finished or not is_spelt_as(end, state[2]):
        raise InputError(f"{described(state[2])} is no whole hand of the game", "check the game's definition")
    if end.kind == Kind.FOLD:
        possible = [end.stakes[1] if end.player else -end.stakes[0]]
    else:
        possible = [-end.stakes[0], 0, end.stakes[0]]
    if won not in possible:
        raise InputError(f"its betting cannot win or lose {abs(won):g} chips", "check the game's definition")
    return end, int(won)
