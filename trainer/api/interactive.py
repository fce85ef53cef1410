"""What `query` and `play` load before they show anything."""

from typing import TYPE_CHECKING

from trainer.api.load import load_player, load_solution
from trainer.blueprint.strategy import Strategy
from trainer.blueprint.strategy.loading import BOT, is_solution, kind_at
from trainer.blueprint.strategy.strategy import deadline_in
from trainer.bot.settings import SearchSettings
from trainer.cloud.locate import resolve_run
from trainer.errors import InputError
from trainer.matches.human import Table

if TYPE_CHECKING:
    from trainer.range_solver.solution import Solution


def load_for_query(
    run: str, search: SearchSettings | None, is_asked: bool, is_chart: bool, threads: int | None
) -> "Strategy | Solution":
    """A solution needs no search, and refuses one that `is_asked` for by name. A chart is the blueprint's, if any."""
    if is_solution(location := resolve_run(run)):
        if is_asked:
            raise InputError(
                f"{run} is solved already, and the search needs a run", "leave out `search=` and its options"
            )
        return load_solution(location)
    return load_player(location, None if is_chart and not is_asked and kind_at(location) != BOT else search, threads)


def open_table(run: str, seed: int, search: SearchSettings | None, threads: int | None, seconds: float | None) -> Table:
    deadline_in(seconds)  # refuses a bad one
    player = load_player(run, search, threads)
    table = Table(player._own_game(), player, seed, seconds)
    player._warm_up()
    return table
