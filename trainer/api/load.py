"""Loading strategies, bots and solutions. The range solver takes a while to import, so only its users do."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from trainer.api.arguments import path_text, pot_shares, thread_count
from trainer.blueprint.strategy import Strategy
from trainer.blueprint.strategy.loading import load_preflop, load_trained
from trainer.bot.settings import DEFAULT_ITERATIONS, MAX_BETS, SearchSettings
from trainer.cloud.locate import resolve_run
from trainer.errors import InputError
from trainer.jobs.call import workflow
from trainer.poker.betting.table import SLUMBOT
from trainer.poker.notation.history import is_slumbots, replay

if TYPE_CHECKING:
    from trainer.bot.bot import Bot
    from trainer.range_solver.solution import Solution


@workflow
def load_strategy(run: str | os.PathLike[str]) -> Strategy:
    """Load a run's average strategy: its blueprint, with no search.

    Args:
        run: A run's folder, `s3://` prefix or submitted name, a checkpoint or a strategy file. Only a bare name, given
            as a string, that is no file or folder here is looked up in AWS.
    """
    return load_player(run)


@workflow
def load_bot(
    run: str | os.PathLike[str],
    *,
    search_iterations: int = DEFAULT_ITERATIONS,
    search_bets: Iterable[float] = (),
    threads: int | None = None,
) -> "Bot":
    """Load a player that solves the flop, the turn and the river with the real cards and bets.

    It returns once everything is compiled and loaded.

    Args:
        run: A run's folder, `s3://` prefix or submitted name, a checkpoint, a strategy file, a bot file, or a sweep
            over `game.stack_depth`.
        search_iterations: Of each solve. More are slower and stronger.
        search_bets: Pot fractions to search beside the run's own sizes.
        threads: By default, every usable core. They do not change the result.
    """
    settings = SearchSettings.checked(search_iterations, pot_shares("search_bets", search_bets, MAX_BETS))
    bot = _load_bot(run, settings, thread_count(threads))
    bot._warm_up()
    return bot


def load_solution(path: str | os.PathLike[str]) -> "Solution":
    """Load a solved spot.

    Args:
        path: A `.solution` file, on disk or at an `s3://` URL.
    """
    from trainer.range_solver import solution

    return solution.load_solution(path_text("path", path))


def load_player(
    run: str | os.PathLike[str], search: SearchSettings | None = None, threads: int | None = None
) -> Strategy:
    """With no `search`, the blueprint alone."""
    if search:
        return _load_bot(run, search, thread_count(threads))
    trained = load_trained(resolve_run(run))
    return Strategy(trained.config, trained.iterations, trained.profile)


def load_for_ranges(run: str | os.PathLike[str], history: str) -> Strategy:
    """A blueprint that may be asked only for its reach after this history."""
    trained = load_preflop(location := resolve_run(run))
    if is_slumbots(history) and (trained.config.game.blinds, trained.config.game.ante) != (SLUMBOT.blinds, 0):
        raise InputError(
            "the history is in Slumbot's chips, and a solve is in the run's", "leave out slumbot: and scale the amounts"
        )
    if any(state.street for state in replay(trained.config.game, history)[:-1]):
        trained = load_trained(location)
    return Strategy(trained.config, trained.iterations, trained.profile)


def _load_bot(run: str | os.PathLike[str], search: SearchSettings, threads: int) -> "Bot":
    from trainer.bot.bot import Bot
    from trainer.bot.file import load_blueprints

    return Bot(load_blueprints(resolve_run(run)), search, threads)
