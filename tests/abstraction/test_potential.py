import random
import tracemalloc

import numpy as np
import pytest

from tests.abstraction.helpers import locate
from tests.abstraction.test_ehs2 import GAMES, buckets_in_use, first_unbeatable, points, sample_deals
from tests.cards.helpers import every_deal
from tests.games import config_of, solver_of
from trainer.blueprint.abstraction import distributions, potential
from trainer.blueprint.abstraction.buckets import NO_BUCKET, bucket_counts, empty_buckets
from trainer.blueprint.abstraction.cache import obtain_buckets, street_file_names
from trainer.blueprint.abstraction.distributions import (
    COARSE_SLICES,
    SLICES,
    coarse_outcomes,
    quantiles_on,
    showdown_outcomes,
)
from trainer.blueprint.abstraction.equity import fill_showdown_points, mean_over_next_cards, opponent_hands
from trainer.blueprint.abstraction.nearest import TOP
from trainer.blueprint.abstraction.opponents import CLUSTERS, equities_against, opponent_clusters
from trainer.blueprint.abstraction.potential import fill_potential, working_bytes
from trainer.blueprint.strategy.profile import Profile
from trainer.config import Abstraction, Game
from trainer.evaluation.best_response import BestResponse
from trainer.planning.memory import sizes_of
from trainer.poker.cards.boards import board_weights, street_boards
from trainer.poker.cards.evaluator import hand_value

FEW = Abstraction(method="potential", flop_buckets=6, turn_buckets=7, river_buckets=8)
FOUR_STREETS = Game(ranks="A2345", suits=3)
ALL_GAMES = {**GAMES, "three suits": FOUR_STREETS, "two at once": Game(ranks="A2345", suits=2, board_cards=[0, 2, 2])}
each_game = pytest.mark.parametrize("game", ALL_GAMES.values(), ids=ALL_GAMES)

pytestmark = pytest.mark.usefixtures("empty_cache")


def with_points(game):
    buckets = empty_buckets(game, FEW)
    fill_showdown_points(buckets.deck, buckets.boards, buckets.street_table(game.streets - 1), 1)
    return buckets, buckets.street_table(game.streets - 1)


def sliced(outcomes):
    return np.repeat(outcomes, SLICES, axis=0).reshape(SLICES, len(outcomes), -1).mean(axis=1).ravel()


def slow_quantiles(game, hole, board, street):
    later = [board | new for (new,) in every_deal(game, [game.board_cards[street + 1]], hole | board)]
    if street + 2 == game.streets:
        return sliced(sorted(TOP * np.divide(*points(game, hole, cards)) for cards in later))
    rounded = [np.floor(slow_quantiles(game, hole, cards, street + 1) + 0.5 + 1e-9) for cards in later]
    coarse = [row.reshape(COARSE_SLICES, -1).mean(axis=1) for row in rounded]
    return sliced(sorted(coarse, key=lambda row: (row.sum(), *row[::-1])))


@pytest.mark.parametrize("name", [name for name, game in ALL_GAMES.items() if game.streets > 2])
def test_quantiles_agree_with_brute_force(name, monkeypatch):
    monkeypatch.setattr(distributions, "_OUTCOMES_PER_TASK", 500)  # splits a board's hands too
    game = ALL_GAMES[name]
    buckets, showdown = with_points(game)
    outcomes = showdown_outcomes(buckets.deck, buckets.boards, showdown)
    for street in reversed(range(1, game.streets - 1)):
        quantiles = quantiles_on(buckets.deck, buckets.boards, street, outcomes, 1)
        for hole, *dealt in sample_deals(game, street, 8):
            board, hand = locate(buckets, hole, dealt)
            found = quantiles[board - buckets.boards.first_board[street], hand]
            assert found == pytest.approx(slow_quantiles(game, hole, sum(dealt), street), abs=0.501)
        if street > 1:
            outcomes = coarse_outcomes(quantiles)


def test_learning_ones_fate_early_differs_from_learning_it_late():
    buckets = empty_buckets(FOUR_STREETS, FEW)
    late = np.zeros((*buckets.street_table(2).shape, SLICES), np.uint16)
    late[..., SLICES // 2 :] = TOP  # every turn leaves a coin to toss
    early = np.zeros_like(late)
    early[::2] = TOP  # every turn settles it
    for turn in (early, late):
        turn[buckets.boards.cards[street_boards(buckets.boards, 2), None] & buckets.deck.hands != 0] = NO_BUCKET
    soon, later = (quantiles_on(buckets.deck, buckets.boards, 1, coarse_outcomes(t), 1) for t in (early, late))
    even = soon.sum(axis=2) == later.sum(axis=2)
    even &= soon[..., 0] != NO_BUCKET
    assert {tuple(point) for point in soon[even]} == {(0,) * 16 + (TOP,) * 16}
    assert {tuple(point) for point in later[even]} == {(0, 0, TOP, TOP) * 8}


@each_game
def test_equities_against_clusters_agree_with_brute_force(game):
    (buckets, showdown), last, rng = with_points(game), game.streets - 1, random.Random(3)
    deck, hands = buckets.deck, buckets.deck.hands.tolist()
    clusters = opponent_clusters(deck, showdown, board_weights(deck, buckets.boards, last))
    assert np.all(clusters[deck.permuted_hands] == clusters)
    for board in rng.choices(buckets.boards.cards[street_boards(buckets.boards, last)].tolist(), k=20):
        hole = rng.choice([hand for hand in hands if not hand & board])
        won, met = np.zeros((2, CLUSTERS))
        for other, cluster in zip(hands, clusters, strict=True):
            if not other & (hole | board):
                won[cluster] += (1 + np.sign(hand_value(hole | board) - hand_value(other | board))) / 2
                met[cluster] += 1
        found = equities_against(deck, clusters, np.array([board]))[0, hands.index(hole)]
        assert found == pytest.approx(TOP * (won + won.sum() / met.sum()) / (met + 1), abs=0.501)


@each_game
def test_buckets_ascend_with_mean_equity_and_ignore_the_names_of_suits(game):
    buckets, (_, showdown) = obtain_buckets(game, FEW, threads=1).buckets, with_points(game)
    deck, boards = buckets.deck, buckets.boards
    assert np.array_equal(buckets.table == NO_BUCKET, boards.cards[:, None] & deck.hands != 0)
    for permutation, permuted in enumerate(deck.permuted_hands):
        rows = buckets.table[boards.symmetries >> permutation & 1 == 1]
        assert np.array_equal(rows[:, permuted], rows)
    equities = np.where(showdown == NO_BUCKET, 0, showdown / (2 * opponent_hands(deck, boards)))
    for street in reversed(range(1, game.streets)):
        count, table = bucket_counts(game, FEW)[street], buckets.street_table(street)
        assert buckets_in_use(buckets, street) == list(range(count))
        weights = board_weights(deck, boards, street)[:, None]
        means = [np.average(equities, weights=weights * (table == bucket)) for bucket in range(count)]
        assert np.all(np.diff(means[: first_unbeatable(buckets, street)]) > -1 / TOP)
        equities = mean_over_next_cards(deck, boards, street - 1, equities, None, 1)


def test_threads_and_the_choice_of_streets_change_nothing():
    game = Game(ranks="9TJQKA", suits=3)
    counts = bucket_counts(game, FEW)
    together, apart = empty_buckets(game, FEW), empty_buckets(game, FEW)
    assert sorted(fill_potential(together, counts, [1, 2, 3], 1)) == [1, 2, 3]
    for street in (3, 2, 1):
        assert list(fill_potential(apart, counts, [street], 3)) == [street]
    assert np.array_equal(together.table, apart.table)


def test_every_machine_builds_the_same_buckets():
    """A change here needs a new BUCKET_EDITION, since a cached file's name must decide its content."""
    digests = obtain_buckets(FOUR_STREETS, FEW, threads=2).digests
    assert [digest[:12] for digest in digests[1:]] == ["d5d528d06ba4", "1a88a26ac7d8", "7acc8f553d44"]


@pytest.mark.parametrize("finished", [1, 2])
def test_an_interrupted_build_keeps_its_finished_streets(finished, monkeypatch, empty_cache):
    whole, names = obtain_buckets(FOUR_STREETS, FEW, threads=1), street_file_names(FOUR_STREETS, FEW)
    for name in names.values():
        (empty_cache / name).unlink()
    cluster_street, begun = potential.cluster_street, []

    def interrupted_once(street, count, *rest):
        begun.append(len(street.table))
        if len(begun) == finished + 1:
            raise KeyboardInterrupt
        return cluster_street(street, count, *rest)

    monkeypatch.setattr(potential, "cluster_street", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        obtain_buckets(FOUR_STREETS, FEW, threads=1)
    assert sum((empty_cache / name).exists() for name in names.values()) == finished
    assert obtain_buckets(FOUR_STREETS, FEW, threads=1).digests == whole.digests
    order = [len(whole.buckets.street_table(street)) for street in (2, 1, 3)]
    assert begun == order[: finished + 1] + order[finished:]


@pytest.mark.parametrize("game", [Game(preset="leduc"), GAMES["four streets"]], ids=["leduc", "four streets"])
def test_with_buckets_to_spare_only_equal_equities_share_one(game):
    most = Abstraction(method="potential", flop_buckets=65_000, turn_buckets=65_000, river_buckets=65_000)
    buckets, (_, showdown) = obtain_buckets(game, most, threads=1).buckets, with_points(game)
    for street in range(1, game.streets):
        used = buckets_in_use(buckets, street)
        assert used == list(range(len(used)))
    pairs = np.unique(buckets.street_table(game.streets - 1).astype(int) << 16 | showdown)
    assert len(pairs) == len(used) + 1  # and one for blocked hands


def test_the_estimate_covers_the_working_arrays():
    config = config_of({"ranks": "9TJQKA"}, {"method": "potential"})
    obtain_buckets(FOUR_STREETS, FEW, threads=1)  # the compiler's memory is counted elsewhere
    buckets = empty_buckets(config.game, config.abstraction)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distributions, "large_zeros", np.zeros)  # which tracemalloc can see
        tracemalloc.start()
        list(fill_potential(buckets, (0, 6, 7, 8), [1, 2, 3], 1))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < working_bytes(config.game, config.abstraction, 1) < sizes_of(config, 1).build_memory_bytes


@pytest.mark.long
def test_it_is_less_exploitable_than_ehs2():
    game = {"ranks": "89TJQKA", "suits": 3, "board_cards": [0, 3, 1], "stack_depth": 10, "bet_sizes": [1.0]}

    def exploitability(method, seed):
        abstraction = {"method": method, "flop_buckets": 100, "turn_buckets": 100}
        config = config_of({**game, "history": "full"}, abstraction, iterations=4000, seed=seed)
        solver = solver_of(config)
        solver.run(config.training.iterations)
        response = BestResponse(config.game, Profile(solver.tables.tree, solver.buckets, solver.average))
        return response.exploitability_mbb(map(response.solve_part, range(response.parts)))

    # One seed's figure varies by as much as the margin.
    potential, ehs2 = (sum(exploitability(method, seed) for seed in (1, 2, 3)) for method in ("potential", "ehs2"))
    assert potential < 0.95 * ehs2
