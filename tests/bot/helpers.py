"""Small blueprints, trained once."""

import functools

import numpy as np

from tests.games import SMALL_NO_LIMIT, config_of, solver_of
from trainer.blueprint.strategy import Strategy
from trainer.blueprint.strategy.loading import Trained
from trainer.blueprint.strategy.profile import Profile
from trainer.bot.bot import Bot
from trainer.bot.settings import SearchSettings
from trainer.evaluation.search.exact import ExactResponse
from trainer.evaluation.search.range_walk import player_from

_NO_LIMIT = {"blinds": [50, 100], "bet_sizes": [1.0], "max_raises_per_street": 20, "history": "full"}
_COARSE = {"flop_buckets": 2, "turn_buckets": 2, "river_buckets": 2}
GAMES = {
    "two streets": (SMALL_NO_LIMIT, _COARSE),
    "three streets": (
        {**_NO_LIMIT, "stack_depth": 5, "ranks": "234", "suits": 2, "hole_cards": 1, "board_cards": [0, 1, 1]},
        {"flop_buckets": 1, "turn_buckets": 1},
    ),
    "six ranks": (
        {**_NO_LIMIT, "stack_depth": 8, "ranks": "9TJQKA", "suits": 2, "hole_cards": 1, "board_cards": [0, 1, 1]},
        {"flop_buckets": 3, "turn_buckets": 3},
    ),
    "four streets": (
        {**_NO_LIMIT, "stack_depth": 8, "ranks": "JQKA", "suits": 2, "hole_cards": 1, "board_cards": [0, 1, 1, 1]},
        _COARSE | {"flop_buckets": 100},
    ),
    "short four streets": (
        {**_NO_LIMIT, "stack_depth": 3, "ranks": "234", "suits": 2, "hole_cards": 1, "board_cards": [0, 1, 1, 1]},
        _COARSE,
    ),
    "flushes": ({"ranks": "9TJQKA", "suits": 3, "stack_depth": 12, "bet_sizes": [0.5, 1.0]}, _COARSE),
    "many runouts": (
        {"ranks": "789TJQKA", "suits": 3, "stack_depth": 4, "board_cards": [0, 1, 2]},
        {"flop_buckets": 2, "turn_buckets": 2},
    ),
    "leduc": ({"preset": "leduc"}, None),
    "kuhn": ({"preset": "kuhn"}, None),
    "push or fold": (
        {"ranks": "QKA", "stack_depth": 5, "bet_sizes": [], "allow_limp": False, "board_cards": [0, 1, 1]},
        None,
    ),
    "hold'em": ({"bet_sizes": [1.0]}, None),
}


def alone(name):
    trained = blueprint(name)
    return Strategy(trained.config, trained.iterations, trained.profile)


@functools.cache
def blueprint(name):
    config = config_of(*GAMES[name], iterations=600)
    solver = solver_of(config)
    solver.run(600)
    return Trained(config, 600, Profile(solver.tables.tree, solver.buckets, solver.average), name, None)


def bot(name, iterations=40, bets=(), threads=1):
    return Bot([blueprint(name)], SearchSettings(iterations, bets), threads)


def exact_mbb(game, strategy):
    response = ExactResponse(game, player_from(strategy))
    return response.exploitability_mbb(
        sum(map(response.solve_part, range(response.parts))) if response.parts else np.empty(0)
    )
