"""The tricksters' rules, and what a match counts."""

import itertools

import numpy as np
import pytest

from tests import games
from tests.matches.test_compiled import TINY, arbitrary
from trainer.blueprint.strategy import Strategy
from trainer.config import Game
from trainer.evaluation.players import BUILT_INS, TRICKSTERS, built_in_action
from trainer.matches.compiled import Counts, Entrant, play_match
from trainer.poker.cards.notation import card_text
from trainer.poker.notation.history import replay

GAME = Game(blinds=[5, 10])
DEEP = {**TINY, "stack_depth": 30, "bet_sizes": [0.5, 1.0], "max_raises_per_street": 2}
# After r50c/ the pot is 100. A bet of 122 is just under 55% of the pot with the bet in it, and one of 123 just over.
RULES = {
    "min-bet": {"": "r20", "c": "r20", "r30": "c", "r50c/": "r60", "r50c/c": "r60", "r50c/r60r90": "c"},
    "min-raise": {
        "": "r20",
        "r30": "r50",
        "r50c/": "r60",
        "r50c/r172": "r294",
        "r50c/r173": "f",
        "r20r30r40r50r60r70": "r80",
        "r20r30r40r50r60r70r80": "r90",
        "r20r30r40r50r60r70r80r90": "c",
        "r20r30r40r50r60r70r80r90r100": "c",
    },
    "tiny-bets": {"": "r20", "r50c/": "r70", "r50c/r60": "r84", "r50c/r70r150": "c", "r50c/r173": "f"},
    "overbets": {"": "r60", "r50c/": "r300", "r50c/r100": "r600", "r50c/r300r600": "f", "r200c/": "r1000"},
    "limp-raise": {"": "c", "cr40": "r100", "c": "r25", "r50c/": "c", "r50c/cr100": "r250", "cr40r100r200": "f"},
    "big-opens": {"r30": "c", "r50r400": "f", "r50c/": "c", "r50c/r172": "c", "r50c/r173": "f"},
    "flop-overbets": {"": "c", "r50c/": "r250", "r50c/c": "r250", "r50c/r100": "c", "r50c/cc/": "c", "r50c/r173": "f"},
}


@pytest.mark.parametrize("name", TRICKSTERS)
def test_a_trickster_does_what_its_name_says(name):
    played = {history: built_in_action(BUILT_INS[name], replay(GAME, history), 0) for history in RULES[name]}
    assert played == RULES[name]


@pytest.mark.parametrize("history", ["", "c"])
def test_big_opens_are_from_four_to_ten_big_blinds(history):
    opens = {built_in_action(BUILT_INS["big-opens"], replay(GAME, history), key) for key in range(100)}
    assert opens == {f"r{total}" for total in range(40, 101, 10)}


def watched(first, second, hands):
    played = []
    return play_match(first, second, hands, watch=lambda _, newest: played.extend(newest)).counts, played


def steps_of(hand):
    for before, after in itertools.pairwise(replay(hand.game, hand.history)):
        yield before, after.history.removeprefix(before.history).rstrip("/")


@pytest.mark.parametrize("name", TRICKSTERS)
@pytest.mark.parametrize("game", [DEEP, games.LEDUC], ids=["no limit", "limit"])
def test_a_trickster_plays_legally_and_by_the_same_rule_in_a_match(name, game):
    for hand, _, _, seat in watched(BUILT_INS[name], arbitrary(game), 200)[1]:
        for before, word in steps_of(hand):
            choices = (built_in_action(BUILT_INS[name], [before], key) for key in range(100))
            assert before.player != seat or word in choices


def half_trained(game, seed):
    player = arbitrary(game, seed=seed)
    weights = player.profile.weights
    weights[np.repeat(np.random.default_rng(seed).random(len(weights)) < 0.3, 12)[: len(weights)]] = 0
    return player


@pytest.mark.parametrize("other", ["min-raise", "overbets", "random", "another run"])
def test_the_counts_are_those_of_asking_the_strategy(other):
    sides = half_trained(DEEP, 1), BUILT_INS.get(other) or half_trained({**DEEP, "bet_sizes": [0.5, 0.8]}, 2)
    counts, played = watched(*sides, 400)
    for at, side in enumerate(sides):
        if not isinstance(side, Entrant):
            assert counts[at] == Counts(0, 0, 0)
            continue
        strategy = Strategy(games.config_of(side.game), 0, side.profile)
        found = [
            strategy._diagnose(card_text(holes[seat ^ at]), card_text(board[1]) * before.street, before.history)
            for hand, holes, board, seat in played
            for before, _ in steps_of(hand)
            if before.player == seat ^ at
        ]
        assert counts[at] == Counts(len(found), *np.sum(found, axis=0))
        assert 0 < counts[at].translated_bets < counts[at].decisions > counts[at].untrained_spots > 0


def test_only_the_answer_to_a_bet_that_the_tree_lacks_counts_as_translated():
    strategy = games.uniform(DEEP, games.LOSSLESS)
    expected = {"": False, "c": False, "r8": False, "r120": False, "r9": True, "r8r16": True, "r10c/": False}
    expected |= {"r10c/r20": False, "r10c/r30": False, "r10c/r14": True}  # half the real pot, all of it, and a fifth
    for history, translated in expected.items():
        assert strategy._diagnose("Kc", "Qd" * ("/" in history), history) == (translated, True), history
