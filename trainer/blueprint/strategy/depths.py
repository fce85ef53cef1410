"""Which blueprint serves a table's stacks. Depths are in big blinds, and are compared by their ratio."""

from collections.abc import Sequence

from trainer.config import Game
from trainer.errors import InputError

_NEAR = 1.5  # from this ratio on, preflop is another game
_DEEP = 100  # from here on, ranges change little for as long as the pot is small


def nearest_run(runs: Sequence[Game], table: Game) -> int:
    return min(range(len(runs)), key=lambda number: _ratio(_depth(runs[number]), _depth(table)))


def is_near(run: Game, table: Game) -> bool:
    return _ratio(_depth(run), _depth(table)) < _NEAR


def opens_alike(run: Game, table: Game) -> bool:
    """Whether the depths are near, or both deep."""
    return _ratio(min(_depth(run), _DEEP), min(_depth(table), _DEEP)) < _NEAR


def plays_alike(run: Game, table: Game, stake: int, share: float) -> bool:
    """Two deep games part once a player has put in more than this share of the shorter stack."""
    is_small = stake / _big_blind(table) <= share * min(_depth(run), _depth(table))
    return is_near(run, table) or (opens_alike(run, table) and is_small)


def require_depth(run: Game, table: Game) -> None:
    if not opens_alike(run, table):
        depth = max(round(table.stack_depth), 2)
        raise InputError(
            f"the shorter stack is {table.stack_depth:.3g} big blinds, and the nearest blueprint is for "
            f"{run.stack_depth:g}",
            f"train one with `trainer train -c CONFIG --set game.stack_depth={depth} --output runs/{depth}bb`, or "
            f"several with `--sweep game.stack_depth={depth},{run.stack_depth:g}`",
        )


def _depth(game: Game) -> float:
    return game.stack / _big_blind(game) if game.stack else 1


def _big_blind(game: Game) -> int:
    return game.blinds[1] or game.ante


def _ratio(one: float, other: float) -> float:
    return max(one, other) / min(one, other)
