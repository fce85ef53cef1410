"""`trainer query`."""

import contextlib
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from trainer.cli.options import (
    Board,
    History,
    Json,
    RunOrSolution,
    SearchBets,
    SearchIterations,
    Threads,
    bots_settings,
)
from trainer.cli.output import APPROXIMATE, print_json, say
from trainer.jobs.context import current
from trainer.threads import abandonable

if TYPE_CHECKING:
    from trainer.blueprint.strategy import Strategy
    from trainer.range_solver.solution import Solution

_BAR_WIDTH = 40

Hole = Annotated[
    str | None,
    typer.Option(metavar="CARDS", help="The cards of the player to act, such as AsKd. By default, the whole range."),
]
Search = Annotated[
    bool | None,
    typer.Option(
        "--search/--no-search",
        help="Solve the last two streets with the real cards and bets. It is the default with --hole.",
        show_default=False,
    ),
]


def query(
    run: RunOrSolution,
    hole: Hole = None,
    board: Board = "",
    history: History = "",
    search: Search = None,
    search_iterations: SearchIterations = None,
    search_bets: SearchBets = "",
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Show how the bot plays one hand, or the blueprint a whole range, at one spot. A solution also shows EVs."""
    from trainer.api.interactive import load_for_query
    from trainer.blueprint.strategy import Strategy

    settings = bots_settings(search, search_iterations, search_bets)
    is_asked = bool(search or search_iterations or search_bets)
    if hole is None and not is_asked:
        settings = None
    source = abandonable(lambda: load_for_query(run, settings, is_asked, threads))
    if not isinstance(source, Strategy):
        _query_solution(source, hole, board, history, as_json)
        return
    if hole is None:
        _query_range(source, settings is not None, board, history, as_json)
        return
    with (
        current().reminding("Working it out (the first time, this compiles)")
        if sys.stderr.isatty()
        else contextlib.nullcontext()
    ):
        policy = abandonable(lambda: source.policy(hole, board, history))
    if as_json:
        print_json(policy)
        return
    for word, probability in policy.items():
        print(f"{word:<8}{probability:7.1%}  {'#' * round(probability * _BAR_WIDTH)}".rstrip())


def _query_range(strategy: "Strategy", searches: bool, board: str, history: str, as_json: bool) -> None:
    from trainer.blueprint.strategy.range_play import range_play
    from trainer.bot.trees import first_searched_street
    from trainer.cli.chart import print_text
    from trainer.cli.decision_text import plain_range, strategy_range_text

    play = abandonable(lambda: range_play(strategy, board, history))
    if as_json:
        print_json(plain_range(play) | {"search": searches})
        return
    print_text(strategy_range_text(play), to_stderr=False)
    if play.state.street < first_searched_street(play.state.game):
        print("This is the blueprint, which the bot too plays on this street.")
    elif not searches:
        print("This is the blueprint. The bot searches on this street: --search shows its range.")


def _query_solution(solution: "Solution", hole: str | None, board: str, history: str, as_json: bool) -> None:
    from trainer.cli.chart import print_text
    from trainer.cli.decision_text import hand_text, plain_decision, range_text

    if hole is not None:
        policy = solution.policy(hole, board, history)  # refuses a hand that the player cannot hold
        if as_json:
            print_json(policy)
        else:
            print(hand_text(solution, solution.decision(board, history), hole))
    elif as_json:
        print_json(plain_decision(solution.decision(board, history)) | {"approximate": solution.approximate})
    else:
        print_text(range_text(solution, solution.decision(board, history)), to_stderr=False)
    if solution.approximate:
        (say if as_json else print)(APPROXIMATE)
