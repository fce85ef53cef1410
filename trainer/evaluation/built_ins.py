"""The players that need no training. None looks at its cards; `docs/commands.md` gives the tricksters' rules."""

import enum

from trainer.evaluation.betting import KernelBetting, Rules, can_fold, raise_limits
from trainer.kernel import inline, kernel
from trainer.kernel.random import random_below
from trainer.poker.betting.chips import pot_raise_total


class BuiltIn(enum.IntEnum):
    ALWAYS_FOLD = 1  # checks when that is free
    ALWAYS_CALL = 2
    RANDOM = 3  # folds, calls and raises equally often, and every legal size is as likely as another
    MIN_BET = 4
    MIN_RAISE = 5
    TINY_BETS = 6
    OVERBETS = 7
    LIMP_RAISE = 8
    BIG_OPENS = 9
    FLOP_OVERBETS = 10


_ALWAYS_FOLD, _ALWAYS_CALL, _RANDOM, *_TRICKSTERS = map(int, BuiltIn)
_MIN_BET, _MIN_RAISE, _TINY_BETS, _OVERBETS, _LIMP_RAISE, _BIG_OPENS, _FLOP_OVERBETS = _TRICKSTERS
_FOLD = 0
_LARGE_BET = 0.55  # of the pot with the bet in it
_MIN_RAISES = 4  # of its own, on one street
_TINY_BET, _OVERBET, _CHECK_RAISE, _FLOP_OVERBET = 0.2, 2.5, 0.75, 2.0  # of the pot
_LEAST_OPEN, _MOST_OPEN = 4, 10  # big blinds


@kernel
def built_in_total(rules: Rules, style: int, betting: KernelBetting, key: int) -> tuple[int, float]:
    """The player's stake after its action, and the chance that the action had of being a fold."""
    stake = betting.stake
    if style == _RANDOM:
        least, most = raise_limits(rules, betting)
        folds = int(can_fold(betting))
        kinds = folds + 1 + int(most > stake)
        drawn = random_below(key, 0, kinds) - folds
        return _FOLD if drawn < 0 else least + random_below(key, 1, most - least + 1) if drawn else stake, folds / kinds
    if style == _ALWAYS_FOLD:
        total = _give_up(betting)
    elif style == _ALWAYS_CALL:
        total = stake
    else:
        total = _trick(rules, style, betting, key)
    return total, 1.0 if total < stake else 0.0


@inline
def _trick(rules: Rules, style: int, betting: KernelBetting, key: int) -> int:
    stake = betting.stake
    bets = betting.bets - (rules.start.bets if betting.street == 0 else 0)  # without the big blind
    faces_large_bet = bets > 0 and stake - betting.own_stake > _LARGE_BET * (stake + betting.own_stake)
    if style == _MIN_BET:
        return _FOLD if faces_large_bet else stake if bets else _raise_by(rules, betting, 0.0)
    if style == _MIN_RAISE:
        return _FOLD if faces_large_bet else _raise_by(rules, betting, 0.0) if bets // 2 < _MIN_RAISES else stake
    if style == _TINY_BETS:
        return _FOLD if faces_large_bet else _raise_by(rules, betting, _TINY_BET) if bets < 2 else stake
    if style == _OVERBETS:
        return _FOLD if faces_large_bet or bets > 1 else _raise_by(rules, betting, _OVERBET)
    if style == _BIG_OPENS and betting.street == bets == 0:
        return _raise_by(rules, betting, (_LEAST_OPEN - 1 + random_below(key, 0, _MOST_OPEN - _LEAST_OPEN + 1)) / 2)
    if style == _FLOP_OVERBETS and betting.street == 1 and bets == 0:
        return _raise_by(rules, betting, _FLOP_OVERBET)
    if style in (_BIG_OPENS, _FLOP_OVERBETS):
        return _FOLD if faces_large_bet else stake
    if bets == 0 and not betting.acted:
        return stake
    return _raise_by(rules, betting, _CHECK_RAISE) if bets < 2 else _FOLD


@inline
def _raise_by(rules: Rules, betting: KernelBetting, pots: float) -> int:
    """The nearest legal raise, or a call where there is none."""
    least, most = raise_limits(rules, betting)
    return min(max(pot_raise_total(betting.stake, pots), least), most)


@inline
def _give_up(betting: KernelBetting) -> int:
    return _FOLD if can_fold(betting) else betting.stake
