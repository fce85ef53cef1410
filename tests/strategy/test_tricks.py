"""Cheap tricks against the quickstart's betting, on a small deck. Runs of its first tree, with no four-bet, too."""

import random

import numpy as np
import pytest

from tests import games
from tests.processes import ROOT
from trainer.config import load_config
from trainer.evaluation.players import BUILT_INS, TRICKSTERS
from trainer.matches.compiled import Entrant, play_match
from trainer.poker.betting.offers import offered_actions
from trainer.poker.betting.rules import BettingState, forced_bets
from trainer.poker.cards.deck import deck_of
from trainer.poker.cards.notation import card_text
from trainer.poker.notation.history import replay
from trainer.poker.notation.phh_writer import chips_won

DECK = {"ranks": "TJQKA"}
BUCKETS = {"flop_buckets": 8, "turn_buckets": 8, "river_buckets": 8}
QUICKSTART = load_config(ROOT / "configs" / "quickstart.yaml").game
TREES = {
    "quickstart": QUICKSTART.model_dump(mode="json", by_alias=True, exclude_unset=True),
    "no four-bet": {"bet_sizes": [0.5, 1.0]},
}


@pytest.fixture(scope="module", params=TREES)
def strategy(request):
    return games.trained(TREES[request.param] | DECK, BUCKETS, iterations=3000, mccfr_samples=500, pruning=True)


def share_of_range(strategy, word, board, history):
    actions, rows = strategy.policies(board, history)
    return np.average(rows[:, actions.index(word)], weights=strategy.reach(board, history))


def test_it_beats_every_trickster(strategy):
    def worst(profile):
        results = [
            play_match(Entrant(strategy._game, profile), BUILT_INS[name], 20_000).estimate for name in TRICKSTERS
        ]
        return min(result.mbb - result.ci95_mbb for result in results)

    # Even play wins too from those who fold to every shove, so the bound is well above zero.
    even = strategy._profile._replace(weights=np.zeros_like(strategy._profile.weights))
    assert worst(strategy._profile) > 1000 > 500 > worst(even)


def test_it_beats_a_min_bettor_who_never_folds(strategy):
    game, dice, won = strategy._game, random.Random(1), []
    for number in range(3000):
        cards, seat, state = dice.sample(deck_of(game).cards.tolist(), 9), number % 2, BettingState.start(game)
        holes, board = [sum(cards[:2]), sum(cards[2:4])], [0, sum(cards[4:7]), *cards[7:]]
        while not state.finished:
            if state.player == seat:
                seen = "".join(map(card_text, board[: state.street + 1]))
                state = state.after(strategy.act(card_text(holes[seat]), seen, state.history, rng=dice))
            else:
                state = state.after(
                    f"r{state.raise_range[0]}" if state.bets == forced_bets(game, state.street) else "c"
                )
        won.append(chips_won(state, holes, board) * (-1 if seat else 1))
    assert np.mean(won) > 4 * np.std(won) / len(won) ** 0.5


def test_a_four_bet_is_not_read_as_all_in(strategy):
    four_bet, all_in = (share_of_range(strategy, "f", "", f"r6r18r{total}") for total in (40, 200))
    assert four_bet < 0.9 * all_in
    assert strategy._profile.tree["stake"][strategy._points.find("r6r18r40").mappings["node"]].max() <= 40
    aces = strategy.policy("AsAd", history="r6r18r40")
    assert list(aces) == ["f", "c", "r200"]
    assert aces["f"] < 0.02


@pytest.mark.parametrize(
    "name", ["quickstart", "aws_first", "aws_one_hour", "aws_10_usd", "aws_100_usd", "full_history"]
)
def test_the_shipped_configs_have_that_four_bet(name):
    game = load_config(ROOT / "configs" / f"{name}.yaml").game
    line = replay(game, "r6r18r40")
    assert all(word in offered_actions(hand) for hand, word in zip(line, ("r6", "r18", "r40", "c"), strict=True))


def test_it_plays_its_cards_after_calling_a_four_bet(strategy):
    shove = "r6r18r40c/cc/cc/cr200"
    assert strategy.policy("TcJd", "AhAdKhKsQc", shove)["f"] > 0.9
    assert strategy.policy("AsAc", "AhAdKhQsTc", shove)["c"] > 0.9
    assert strategy.policy("AsAc", "AhAdKhQsTc", "r6r18r40c/cc/cc/c")["c"] < 0.1


def test_a_bet_of_1bb_into_18bb_is_almost_never_folded_to(strategy):
    tiny, pot = (share_of_range(strategy, "f", "KhQdTc", f"r6r18c/r{total}") for total in (20, 54))
    assert tiny < 0.08 < 0.4 < pot  # a bluff of this size breaks even at 1 fold in 19
