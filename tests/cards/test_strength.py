import random

import pytest
from phevaluator import evaluate_cards

from trainer.config import Game
from trainer.poker.cards.deck import deck_of
from trainer.poker.cards.notation import card_text, parse_cards
from trainer.poker.cards.strength import hand_strength

DECK = deck_of(Game())


def strength(hole, board="", can_improve=True):
    return hand_strength(DECK, sum(parse_cards(hole)), sum(parse_cards(board)), can_improve)


def test_it_is_the_share_of_hands_that_are_no_better():
    dice, names = random.Random(1), list(map(card_text, DECK.cards.tolist()))
    for count in (3, 4, 5, 5):
        dice.shuffle(names)
        hole, board, rest = names[:2], names[2 : 2 + count], names[2 + count :]
        others = [evaluate_cards(one, two, *board) for at, one in enumerate(rest) for two in rest[:at]]
        no_better = sum(other >= evaluate_cards(*hole, *board) for other in others)
        assert strength("".join(hole), "".join(board), False) == pytest.approx(no_better / len(others))


def test_a_good_draw_counts_while_cards_will_come():
    assert strength("5h4h", "Kh9h2c") == strength("5s4d", "6h7cKd") == pytest.approx(2 / 3)
    assert max(strength("5h4h", "Kh9h2c", False), strength("5s4d", "8h7cKd")) < 0.1


def test_starting_hands_are_in_a_sensible_order():
    ordered = list(map(strength, ["AsAd", "9s9d", "AsQs", "AsQd", "Ks9d", "Ts9s", "7s2d"]))
    assert ordered == sorted(set(ordered), reverse=True) and ordered[0] == 1 and ordered[3] > 0.9
