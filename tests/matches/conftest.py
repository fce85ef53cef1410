import pytest

from tests import games
from trainer.blueprint.strategy.file import StrategyDescription, write_strategy
from trainer.storage import open_store
from trainer.storage.arrays import digest_arrays

SMALL = {"ranks": "TJQKA", "stack_depth": 10, "bet_sizes": [1.0]}
DEEP = SMALL | {"stack_depth": 100, "max_raises_per_street": 2}
LIMIT = {"ranks": "TJQKA", "limit_bets": [2, 2, 4, 4], "max_raises_per_street": 3}
BUCKETS = {"flop_buckets": 8, "turn_buckets": 8, "river_buckets": 8}


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """The paths of small strategy files, by name."""
    folder, paths = tmp_path_factory.mktemp("strategies"), {}
    for name, game in {"small": SMALL, "deep": DEEP, "limit": LIMIT, "leduc": games.LEDUC}.items():
        strategy = games.trained(game, None if name == "leduc" else BUCKETS, iterations=200, mccfr_samples=100)
        config, profile = strategy._config, strategy._profile
        digests = [digest_arrays({"table": profile.buckets.street_table(at)}) for at in range(config.game.streets)]
        description = StrategyDescription(config=config, iterations=strategy.iterations, bucket_digests=digests)
        write_strategy(open_store(folder), f"{name}.strategy", description, profile.buckets, [profile.weights])
        paths[name] = str(folder / f"{name}.strategy")
    return paths
