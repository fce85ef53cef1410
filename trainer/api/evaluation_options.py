"""How a strategy is to be evaluated, and which choices go together. Nothing here imports numba."""

from collections.abc import Iterable
from typing import NamedTuple

from trainer.api.arguments import one_of, pot_shares, thread_count, whole_number
from trainer.bot.settings import BoundOptions, SearchSettings
from trainer.errors import InputError

MAX_EXTRA_BETS = 16
_FEWEST_HANDS = 100  # a searched hand is scored over whole ranges, and fewer will do
_SHARED_HANDS = 400  # workers cannot watch the interval
_BETS_AGAINST_SEARCH = [0.25, 2.0, 4.5]  # before the flop: to 2, 5 and 10 big blinds


class EvaluationOptions(NamedTuple):
    method: str | None  # None for exact where it is quick
    hands: int | None
    extra_bets: list[float]
    seed: int
    search: SearchSettings | None
    share: slice | None  # of the shards or samples, for one worker among several
    threads: int

    @property
    def bound_options(self) -> BoundOptions | None:
        """None for the blueprint alone."""
        bets = self.extra_bets or _BETS_AGAINST_SEARCH
        return BoundOptions(self.search, self.hands, bets, self.seed) if self.search else None


def evaluation_options(
    *,
    method: str | None = None,
    hands: int | None = None,
    bets: Iterable[float | str] = (),
    seed: int = 0,
    search: SearchSettings | None = None,
    share: slice | None = None,
    submit: bool = False,
    threads: int | None = None,
) -> EvaluationOptions:
    hands = None if hands is None else whole_number("hands", hands, 4, 10**10)
    extra_bets = pot_shares("bets", bets, MAX_EXTRA_BETS)
    methods = set() if method is None else {one_of("method", method, ("exact", "lbr"))}
    for_exact = "`worker=`" if share else "`submit=`"
    if search and (submit or share) and "exact" in methods:
        raise InputError(
            "the bot's exact exploitability is measured on one machine", f"leave out {for_exact} or `method=`"
        )
    if submit or share:
        methods.add("lbr" if search else "exact")
        hands = hands or (_SHARED_HANDS if search else None)
    if hands or extra_bets:
        methods.add("lbr")
    if len(methods) > 1:
        raise InputError(f'`hands=` and `bets=` are for `method="lbr"`, and {for_exact} is for exact', "choose one")
    if hands and hands < _FEWEST_HANDS and not search:
        raise InputError(f"`hands=` is {hands}", f"play at least {_FEWEST_HANDS}")
    seed = whole_number("seed", seed, 0, 2**62)
    return EvaluationOptions(next(iter(methods), None), hands, extra_bets, seed, search, share, thread_count(threads))
