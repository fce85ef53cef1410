"""The bet sizes that a search uses: the run's own, thinned where they would make a solve too large."""

import functools
import math
from typing import NamedTuple

from trainer.config import Game
from trainer.config.bet_sizes import MAX_SIZES, PlayerSizes, Sizes, StreetSizes
from trainer.config.game import MAX_RAISES
from trainer.config.size import Size, Unit
from trainer.poker.betting.offers import count_lines
from trainer.poker.betting.rules import BettingState

# On 52 cards these allow about 770 betting lines on the turn and 2,000 on the river. They do not depend on the machine.
_MOST_ENTRIES = 40_000_000
_MOST_LINES = 2_000
_MOST_RUNOUTS = 200  # four times a river's, so that a solve takes seconds


class _Limits(NamedTuple):
    """How many sizes a street keeps, and how many bets and raises may still come before only all-in is left."""

    bets: int = MAX_SIZES
    raises: int = MAX_SIZES
    cap: int = MAX_RAISES


# For the street of the decision and the one after it. Raises and the later street matter least, so they go first.
_LADDER = (
    (_Limits(), _Limits()),
    (_Limits(), _Limits(raises=1)),
    (_Limits(raises=1), _Limits(raises=1)),
    (_Limits(raises=1, cap=3), _Limits(raises=1, cap=2)),
    (_Limits(raises=1, cap=2), _Limits(raises=1, cap=2)),
    (_Limits(raises=1, cap=2), _Limits(bets=2, raises=1, cap=2)),
    (_Limits(bets=4, raises=1, cap=2), _Limits(bets=2, cap=1)),
    (_Limits(bets=2, raises=1, cap=2), _Limits(bets=1, cap=1)),
)


def first_searched_street(game: Game) -> int:
    """The last two streets are searched, but never the first. A last street of many runouts is searched alone."""
    unseen = len(game.ranks) * game.suits - sum(game.board_cards[:-1])
    return max(game.streets - (2 if math.comb(unseen, game.board_cards[-1]) <= _MOST_RUNOUTS else 1), 1)


def search_game(state: BettingState, extra_bets: tuple[float, ...] = ()) -> Game:
    """The game whose tree is solved from this decision on."""
    return _search_game(state._replace(history=""), extra_bets) if state.game.stack else state.game


@functools.lru_cache(4096)
def _search_game(state: BettingState, extra_bets: tuple[float, ...]) -> Game:
    most_lines = min(_MOST_ENTRIES // entries_per_line(state), _MOST_LINES)
    for limits in _LADDER:
        if count_lines(state._replace(game=_limited(state, limits, ())), most_lines) <= most_lines:
            break
    return _limited(state, limits, extra_bets)


def _limited(state: BettingState, limits: tuple[_Limits, _Limits], extra_bets: tuple[float, ...]) -> Game:
    sizes, caps = list(state.game.bet_sizes), list(state.game.max_raises_per_street)
    extra = tuple(Size(Unit.POT, share) for share in extra_bets)
    for street, limit in zip(range(state.street, state.game.streets), limits, strict=False):
        made = state.bets if street == state.street else 0
        # However many small raises the opponent has made, the bot may still answer with one of its own.
        caps[street] = min(max(caps[street], made + bool(made or extra)), made + limit.cap)
        oop, ip = (
            PlayerSizes(
                bet=_spread(own.bet, limit.bets) + extra,
                raises=tuple(_spread(each, limit.raises) for each in own.raises),
                donk=None if own.donk is None else _spread(own.donk, limit.bets) + extra,
            )
            for own in (sizes[street].oop, sizes[street].ip)
        )
        sizes[street] = StreetSizes(oop=oop, ip=ip)
    return state.game.model_copy(update={"bet_sizes": tuple(sizes), "max_raises_per_street": tuple(caps)})


def _spread(sizes: Sizes, most: int) -> Sizes:
    """The middle size of each of `most` equal groups."""
    if len(sizes) <= most:
        return sizes
    return tuple(sizes[(2 * group + 1) * len(sizes) // (2 * most)] for group in range(most))


def entries_per_line(state: BettingState) -> int:
    """In a table, for a betting line on the last street: runouts times hands."""
    game = state.game
    unseen = len(game.ranks) * game.suits - sum(game.board_cards[: state.street + 1])
    to_come = sum(game.board_cards[state.street + 1 :])
    return math.comb(unseen, to_come) * math.comb(unseen - to_come, game.hole_cards)
