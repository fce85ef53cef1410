"""What a bot needs to know about the betting so far."""

from dataclasses import dataclass

from trainer.poker.betting.rules import BettingState, Kind


@dataclass(frozen=True, slots=True, kw_only=True)
class State:
    """The betting so far. Amounts are chips, counted over the whole hand. Seat 0 posts the small blind.

    Attributes:
        history: In its standard spelling, with a `/` after each finished street.
        seat: The player to act, or None once the hand is over.
        folded: The seat that folded, if one did.
        board_cards: How many are out; at a showdown, the whole board.
        stakes: What each seat has put in, up to the shorter stack.
        raises: Every N for which `rN` is legal.
    """

    history: str
    finished: bool
    seat: int | None
    folded: int | None
    board_cards: int
    stakes: tuple[int, int]
    pot: int
    to_call: int
    raises: range


def state_of(state: BettingState) -> State:
    over, streets = state.finished, state.game.streets if state.kind == Kind.SHOWDOWN else state.street + 1
    return State(
        history=state.history,
        finished=over,
        seat=None if over else state.player,
        folded=state.player if state.kind == Kind.FOLD else None,
        board_cards=sum(state.game.board_cards[:streets]),
        stakes=state.stakes,
        pot=state.pot,
        to_call=0 if over else max(state.to_call, 0),
        raises=range(0) if over else state.table_raises,
    )
