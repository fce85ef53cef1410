"""The results of `trainer evaluate`, for people."""

from collections.abc import Iterator

from trainer.api.evaluate import EvaluationResult, SweepEvaluation
from trainer.cli.table import table_lines
from trainer.units import counted


def evaluation_lines(result: EvaluationResult | SweepEvaluation) -> Iterator[str]:
    if isinstance(result, SweepEvaluation):
        yield from _sweep_table(result)
        if any(each.could_search for each in result.members):
            yield "These are the blueprints' figures. --search measures the bots'."
    elif result.record:
        trained = counted(result.iterations, "iteration")
        yield f"After {trained}{', with search' * result.search}: {result.record.describe()}"
        yield from _meaning(result)
        if result.could_search:
            yield "This is the blueprint's figure. --search measures the bot's."


def _meaning(result: EvaluationResult) -> Iterator[str]:
    sizes = ", ".join(f"{each:g}" for each in result.extra_bets)
    if not result.lower_bound:
        yield "That is what a perfect opponent wins within this betting tree, as the mean over the two seats."
    elif result.search:
        also = f", also betting {sizes} times the pot" if sizes else ""
        yield (
            f"A responder that deviates on every street won that{also} (95% interval, {result.hands:,} hands over "
            "whole ranges). A perfect opponent wins more."
        )
    else:
        yield (
            f"A local best response won that over {result.hands:,} hands (95% interval). A perfect opponent may win "
            "far more."
        )
        if sizes:
            yield f"It also bet {sizes} times the pot, so this bounds a larger game, and is not kept with the run."


def _sweep_table(sweep: SweepEvaluation) -> list[str]:
    keys = list(sweep.members[0].values)
    rows = (
        (
            *(each.values.get(key, "-") for key in keys),
            f"{each.iterations:,}",
            each.record.describe() if each.record else "-" if each.digest else "no checkpoint yet",
            each.output,
        )
        for each in sweep.members
    )
    return table_lines((*keys, "ITERATIONS", "STRENGTH", "RUN"), rows, right=[len(keys)])
