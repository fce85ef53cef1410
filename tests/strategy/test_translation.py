"""Bets that the tree lacks."""

import random

import numpy as np
import pytest

from tests import games
from trainer.poker.betting.rules import BettingState
from trainer.poker.cards.deck import deck_of
from trainer.poker.cards.notation import card_text

GAME = {**games.SHORT_DECK, "blinds": [5, 10], "stack_depth": 60}
BUCKETS = {"flop_buckets": 5, "turn_buckets": 6, "river_buckets": 7}


@pytest.fixture(scope="module")
def strategy():
    return games.trained(GAME, BUCKETS, iterations=100)


def test_a_bet_between_two_sizes_mixes_them_pseudo_harmonically(strategy):
    half, between, whole = (strategy.policy("KcTd", history=f"r{total}") for total in (20, 24, 30))
    share = (1 - 0.7) * (1 + 0.5) / ((1 - 0.5) * (1 + 0.7))
    assert abs(half["c"] - whole["c"]) > 0.01
    for word in "fc":
        assert between[word] == pytest.approx(share * half[word] + (1 - share) * whole[word])
    assert list(between) == ["f", "c", "r48", "r72", "r600"]  # the same fractions of the real pot


def test_a_bet_above_every_size_is_a_shove_only_to_the_weaker_hands(strategy):
    modest, shove = (strategy.policies(history=line)[1][:, 0] for line in ("r30", "r600"))
    as_to_a_shove = []
    for total in (40, 100, 400):
        folds = strategy.policies(history=f"r{total}")[1][:, 0]
        assert np.all(np.isclose(folds, modest) | np.isclose(folds, shove))
        assert folds[strategy.hands.index("AdAc")] == pytest.approx(modest[strategy.hands.index("AdAc")])
        as_to_a_shove.append(np.mean(~np.isclose(folds, modest)))
    assert 0 < as_to_a_shove[0] < 0.5 < as_to_a_shove[1] < as_to_a_shove[2]


def test_a_bet_below_every_size_lies_between_a_check_and_the_smallest(strategy):
    check, small, half = (strategy.policy("Tc9d", "QcKdAc", f"r30c/{word}") for word in ("c", "r40", "r60"))
    share = (0.5 - 1 / 6) / (0.5 * (1 + 1 / 6))
    assert half["f"] > 0.01
    assert small["f"] == pytest.approx((1 - share) * half["f"])
    assert small["c"] == pytest.approx(share * check["c"] + (1 - share) * half["c"])


def test_a_small_bet_after_a_check_is_answered_as_the_smallest_with_fewer_folds(strategy):
    small, half = (strategy.policy("KcTd", "9cJdAc", f"r30c/cr{total}") for total in (40, 60))
    share = (0.5 - 1 / 6) / (0.5 * (1 + 1 / 6))
    assert half["f"] > 0.01
    assert small["f"] == pytest.approx((1 - share) * half["f"])
    assert small["c"] == pytest.approx(half["c"] + share * half["f"])


def test_a_raise_past_the_cap_borrows_the_sizes_of_another_decision(strategy):
    past_the_cap, lender = (strategy.policy("KcTd", history=line) for line in ("r20r40r80", "cr30r60"))
    assert list(past_the_cap) == ["f", "c", "r600"]
    assert list(past_the_cap.values()) == pytest.approx(list(lender.values()))


def test_a_push_or_fold_strategy_plays_its_hole_cards_after_a_limp():
    strategy = games.trained(games.PUSH_FOLD, iterations=600)
    for board, history in (("", "c"), ("2c3c4c", "cc/"), ("2c3c4c", "cc/c")):
        assert strategy.policy("AsAd", board, history)["r20"] > 0.9
        assert strategy.policy("7s2d", board, history)["c"] > 0.9
    assert strategy.policy("AsAd", "2c3c4c", "cc/r20")["c"] > 0.9
    assert strategy.policy("7s2d", "2c3c4c", "cc/r20")["f"] > 0.9


def test_any_legal_history_gets_legal_actions(strategy):
    game, dice = games.config_of(GAME).game, random.Random(3)
    names = [card_text(card) for card in deck_of(game).cards]
    for _ in range(400):
        state, cards = BettingState.start(game), dice.sample(names, 7)
        while not state.finished:
            board = "".join(cards[2 : 2 + sum(game.board_cards[: state.street + 1])])
            policy = strategy.policy("".join(cards[:2]), board, state.history)
            assert sum(policy.values()) == pytest.approx(1)
            for word in policy:
                state.after(word)  # refuses an illegal one
            actions, everyone = strategy.policies(board, state.history)
            assert actions == list(policy)
            assert any(row == pytest.approx(list(policy.values())) for row in everyone.tolist())
            raises = [f"r{total}" for total in state.raise_range[: dice.choice([3, 60, 600])]]
            state = state.after(dice.choice(raises) if raises and dice.random() < 0.5 else "c")
