"""`trainer match`."""

from pathlib import Path
from typing import Annotated

import typer

from trainer.api.arguments import thread_count
from trainer.cli.command import RESUMES, long_command
from trainer.cli.options import (
    Force,
    Json,
    Search,
    SearchBets,
    SearchIterations,
    Threads,
    TrainedRun,
    count_from,
    search_settings,
)
from trainer.cli.output import print_json
from trainer.matches.results import MatchResult, TricksResult
from trainer.units import counted

_ONLY_LEADS = "leads, over too few hands to be sure"


def match(
    run: TrainedRun,
    opponent: Annotated[
        str,
        typer.Argument(
            metavar="OPPONENT",
            help="A RUN; always-fold, always-call or random; a trickster (min-bet, min-raise, tiny-bets, overbets, "
            "limp-raise, big-opens, flop-overbets); or tricks, for all of those.",
        ),
    ],
    hands: Annotated[
        int | None,
        typer.Option(
            parser=count_from(4, 10**12),
            metavar="N",
            help="Each deal is played from both seats, as two hands. By default 1,000,000, or 60 with search.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**63 - 1, metavar="S", help="Decides the cards and the play.")] = 0,
    threads: Threads = None,
    phh: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every hand to this PHH file.", readable=False)
    ] = None,
    force: Force = False,
    search: Search = False,
    search_iterations: SearchIterations = None,
    search_bets: SearchBets = "",
    as_json: Json = False,
) -> None:
    """Play a run against another, or against built-in players. --search applies only to RUN."""
    settings = search_settings(search, search_iterations, search_bets)

    with long_command("With --phh, nothing is kept." if phh else RESUMES, is_job=False) as command:
        from trainer.matches.hand_log import match_log
        from trainer.matches.match import Match

        pairing = command.run(lambda: Match(run, opponent, settings, thread_count(threads)))
        path, work = None if phh is None else str(phh), pairing.identity(hands, seed)
        # The file is closed on this thread, so that a signal removes what was written of it.
        with match_log(path, pairing.game, (run, opponent), work, force) as writer:
            result = command.run(lambda: pairing.play(hands, seed, writer))
    first = result if isinstance(result, MatchResult) else next(iter(result.opponents.values()))
    basis = f"95% interval, {counted(first.hands, 'hand')}{' over whole ranges' * first.scored_over_ranges}"
    if as_json:
        print_json(result.to_dict())
        return
    if isinstance(result, TricksResult):
        _print_tricks(pairing.player_name, result, basis)
    else:
        names = pairing.player_name, opponent
        if search and run == opponent:
            names = f"{run} with search", "its blueprint"
        _print_match(*names, result, basis)
    if all(pairing.blueprints):
        print("Both played their blueprints. With --search the first plays as its bot does.")
    elif pairing.blueprints[0]:
        print(f"{run} played its blueprint. With --search it plays as its bot does.")
    elif pairing.blueprints[1] and opponent != run:
        print(f"{opponent} played its blueprint: only the first player searches.")


def _print_match(run: str, opponent: str, result: MatchResult, basis: str) -> None:
    print(f"{run} against {opponent}: {result.mbb_per_hand:+,.1f} ± {result.ci95_mbb:,.1f} mbb/hand ({basis})")
    if abs(result.mbb_per_hand) > result.ci95_mbb:
        print(f"{run if result.mbb_per_hand > 0 else opponent} {_ONLY_LEADS if result.has_few_hands else 'wins'}.")
    elif result.ci95_mbb:
        print("Too close to call: four times the hands would halve the interval.")
    else:
        print("They broke even on every deal.")
    for side, name in enumerate((run, opponent)):
        if result.decisions[side]:
            print(
                f"{name} met {counted(result.translated_bets[side], 'translated bet')} and "
                f"{counted(result.untrained_spots[side], 'untrained spot')} in "
                f"{counted(result.decisions[side], 'decision')}."
            )


def _print_tricks(run: str, result: TricksResult, basis: str) -> None:
    from trainer.cli.table import table_lines

    print(f"{run} against each trickster ({basis} each)")
    rows = (
        (
            name,
            f"{each.mbb_per_hand:+,.1f}",
            f"{each.ci95_mbb:,.1f}",
            *(f"{pair[0]:,}" for pair in (each.decisions, each.translated_bets, each.untrained_spots)),
        )
        for name, each in result.opponents.items()
    )
    header = "Opponent", "mbb/hand", "±", "Decisions", "Translated", "Untrained"
    print("\n".join(table_lines(header, rows, right=range(1, len(header)))))
    if any(each.has_few_hands for each in result.opponents.values()):
        print("These are too few hands to be sure who wins.")
        return
    if result.beats_all:
        print(f"{run} beats them all.")
    if lost := [name for name, each in result.opponents.items() if each.mbb_per_hand < -each.ci95_mbb]:
        print(f"{run} loses to {', '.join(lost)}.")
    if close := [name for name, each in result.opponents.items() if abs(each.mbb_per_hand) <= each.ci95_mbb]:
        print(f"Too close to call against {', '.join(close)}: four times the hands would halve the interval.")
