"""Playing one side against another."""

import os
from collections.abc import Iterable
from typing import Literal, TypedDict, Unpack, overload

from trainer.api.arguments import MAX_SEED, path_text, search_settings, thread_count, whole_number
from trainer.jobs.call import ProgressOption, workflow
from trainer.matches.hand_log import match_log
from trainer.matches.match import Match
from trainer.matches.results import MatchResult, TricksResult
from trainer.matches.sides import Given


class _Options(TypedDict, total=False):
    hands: int | None
    seed: int
    threads: int | None
    search: bool
    search_iterations: int | None
    search_bets: Iterable[float]
    phh: str | os.PathLike[str] | None
    force: bool
    progress: ProgressOption


@overload
def match(player: Given, opponent: Literal["tricks"], **options: Unpack[_Options]) -> TricksResult: ...  # type: ignore[overload-overlap]
@overload
def match(player: Given, opponent: Given, **options: Unpack[_Options]) -> MatchResult: ...
@workflow
def match(
    player: Given,
    opponent: Given,
    *,
    hands: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    search: bool = False,
    search_iterations: int | None = None,
    search_bets: Iterable[float] = (),
    phh: str | os.PathLike[str] | None = None,
    force: bool = False,
    progress: ProgressOption = False,
) -> MatchResult | TricksResult:
    """Measure what `player` wins from `opponent`.

    Args:
        player: A run, a built-in player's name, a loaded strategy or bot, or a function `f(hole, board, history)` that
            returns an action or `{action: probability}`.
        opponent: The same, or "tricks" for each trickster in turn.
        hands: By default 1,000,000; 10,000 with a function; and 60 when a side searches.
        seed: Decides the cards and the play.
        threads: By default, every usable core. They do not change the result.
        search: Let `player` search.
        search_iterations: Of each solve. More are slower and stronger.
        search_bets: Pot fractions to search beside the run's own sizes.
        phh: A PHH file for every hand.
        force: Replace a `phh` file that another match wrote.
        progress: True for lines on standard error, or a function that takes them.
    """
    hands = None if hands is None else whole_number("hands", hands, 4, 10**12)
    seed, threads = whole_number("seed", seed, 0, MAX_SEED), thread_count(threads)
    pairing = Match(player, opponent, search_settings(search, search_iterations, search_bets), threads)
    path = None if phh is None else path_text("phh", phh)
    with match_log(path, pairing.game, (player, opponent), pairing.identity(hands, seed), force) as writer:
        return pairing.play(hands, seed, writer)
