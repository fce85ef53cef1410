"""A hand's blinds, antes and stacks, as a game in fine chips.

The chips are chosen so that the pot after a limp is the run's own, made `fineness` times finer. So the result does not
depend on the stakes, and the real bets are translated into the run's tree like any others.
"""

import math
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any, NamedTuple

from trainer.config import Game
from trainer.errors import InputError
from trainer.poker.betting.table import MAX_DEPTH, TableGame, fineness, with_chips

_MOST_DIGITS = 40
UNKNOWN = Fraction(10 ** (2 * _MOST_DIGITS))  # a stack of `inf`


class SkippedError(Exception):
    """A hand of another game. The text is the reason, which hands are counted by."""


class Stakes(NamedTuple):
    game: TableGame
    rate: Fraction  # chips for one of the table's
    big_blind: float  # in chips
    blind: Fraction  # the big one, in the table's own amounts
    stacks: tuple[Fraction, ...]  # [seat] likewise, after the antes
    depth: float | None  # the effective stack in big blinds, if it is known and can be bet


def read_stakes(run: Game, fields: Mapping[str, Any], largest_stake: Fraction) -> Stakes:
    """Unknown stacks are the run's, or twice the `largest_stake` if that would not leave room for the betting."""
    # Heads-up, PHH lists forced bets from the small blind on, and stacks from the big blind on.
    antes, (small, big) = _pair(fields, "antes"), sorted(_pair(fields, "blinds_or_straddles"))
    whole_stacks = _pair(fields, "starting_stacks")[::-1]
    stacks = tuple(stack - ante * (stack != UNKNOWN) for stack, ante in zip(whole_stacks, antes, strict=True))
    ante = sum(antes) / Fraction(2)  # who paid it changes no decision
    if not (unit := big or ante) or UNKNOWN in (*antes, big):
        raise InputError("it has no blinds or antes to play for", "correct blinds_or_straddles")
    if (int(small == big), 1, 1, 1) != run.first_to_act:
        raise SkippedError("another order of play than the run's")
    if min(stacks) <= big:
        raise SkippedError("a player all-in from the blinds")
    opening = (run.ante + run.blinds[1]) * fineness(run)
    rate = opening / (ante + big)
    blinds = round(small * rate), round(big * rate)
    rules: dict[str, Any] = {"blinds": blinds, "ante": opening - blinds[1], "allow_limp": True}
    depth = None
    if run.limit_bets:
        small_bet, big_bet = (_bet(fields, key, rate, unit) for key in ("small_bet", "big_bet"))
        rules["limit_bets"], min_bet, chips = (small_bet, small_bet, big_bet, big_bet), small_bet, 0
    else:
        stack = min(stacks)
        if stack == UNKNOWN:
            usual = Fraction((run.stack or 0) - run.ante, run.unit) * unit
            stack = usual if largest_stake + big < usual else 2 * (largest_stake + big)
        else:
            depth = float((stack + ante) / unit)
        if stack > MAX_DEPTH * unit < 2 * largest_stake:
            raise SkippedError(f"stacks over {MAX_DEPTH:,} big blinds")
        min_bet = _bet(fields, "min_bet", rate, unit)
        chips = max(round((min(stack, MAX_DEPTH * unit) + ante) * rate), opening + 1)
    return Stakes(with_chips(run, (chips, chips), min_bet, **rules), rate, float(unit * rate), big, stacks, depth)


def read_amount(value: object, name: str) -> Fraction:
    is_whole = type(value) is int and 0 <= value < UNKNOWN  # a huge one would take minutes to convert
    try:
        number = Decimal(value if isinstance(value, str | Decimal) else str(value) if is_whole else "")
        if number == math.inf:
            return UNKNOWN
        if number >= 0 and abs(number.adjusted()) < _MOST_DIGITS and len(number.as_tuple().digits) < _MOST_DIGITS:
            return Fraction(number)
    except InvalidOperation:
        pass
    raise InputError(f"{name} is not an amount of chips", "write a number from 0 up")


def _pair(fields: Mapping[str, Any], key: str) -> list[Fraction]:
    values = fields.get(key, [0, 0] if key == "antes" else None)
    if not isinstance(values, list) or len(values) != 2:
        raise InputError(f"{key} is {'missing' if values is None else 'not two amounts'}", "give one for each player")
    return [read_amount(value, f"an entry of {key}") for value in values]


def _bet(fields: Mapping[str, Any], key: str, rate: Fraction, unit: Fraction) -> int:
    amount = read_amount(fields.get(key, Decimal(unit.numerator) / unit.denominator), key)
    if not 0 < amount <= MAX_DEPTH * unit:
        raise InputError(f"{key} does not fit the blinds", "correct it")
    return max(round(amount * rate), 1)
