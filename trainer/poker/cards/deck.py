"""A game's deck, with every hand numbered and every suit permutation."""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from trainer.config import Game
from trainer.kernel import inline
from trainer.kernel.arrays import Ints
from trainer.kernel.bits import without_lowest
from trainer.kernel.intrinsics import lowest_bit
from trainer.kernel.random import random_below
from trainer.poker.cards.notation import RANKS, SUIT_BITS

MAX_BOARD_CARDS = 5
CARD_KEYS = 128  # the size of an array indexed by `Deck.hand_cards`
ONE_SUIT = (1 << SUIT_BITS) - 1


class Deck(NamedTuple):
    cards: Ints  # ascending
    hands: Ints  # [hand] every set of hole cards, in `set_index` order
    hand_cards: Ints  # [hand, 2] bit positions; a one-card hand has a second of its own, which no other shares
    index_terms: Ints  # [n, bit position] what the n-th lowest card of a set adds to its index
    suit_maps: Ints  # [permutation, suit] the new suit; permutation 0 changes nothing
    composed: Ints  # [first, second] the one permutation that does both
    permuted_hands: Ints  # [permutation, hand]
    hole_cards: int
    six_plus: bool  # the ranking of its hands


def deck_of(game: Game) -> Deck:
    return _deck(game.ranks, game.suits, game.hole_cards, game.is_six_plus)


@functools.cache
def _deck(ranks: str, suits: int, hole_cards: int, six_plus: bool) -> Deck:
    positions = [SUIT_BITS * suit + RANKS.index(rank) for suit in range(suits) for rank in ranks]
    cards = 1 << np.array(positions)
    hands = card_sets(cards, hole_cards)
    pairs = [[bit for bit in positions if hand >> bit & 1] for hand in hands.tolist()]
    terms = np.zeros((MAX_BOARD_CARDS, 4 * SUIT_BITS), np.int64)
    terms[:, positions] = [[math.comb(i, n + 1) for i in range(len(cards))] for n in range(MAX_BOARD_CARDS)]
    maps = [(*order, *range(suits, 4)) for order in itertools.permutations(range(suits))]
    composed = [[maps.index(tuple(second[suit] for suit in first)) for second in maps] for first in maps]
    images = [sum((hands >> SUIT_BITS * old & ONE_SUIT) << SUIT_BITS * new for old, new in enumerate(m)) for m in maps]
    return Deck(
        cards=cards,
        hands=hands,
        hand_cards=np.array([[*pair, pair[0] + CARD_KEYS // 2][:2] for pair in pairs], np.uint8),
        index_terms=terms,
        suit_maps=np.array(maps, np.uint8),
        composed=np.array(composed, np.uint8),
        permuted_hands=np.searchsorted(hands, np.array(images)).astype(np.uint16),
        hole_cards=hole_cards,
        six_plus=six_plus,
    )


def card_sets(cards: Ints, size: int) -> Ints:
    """Every set of that many cards, in `set_index` order."""
    sets = np.fromiter(map(sum, itertools.combinations(cards.tolist(), size)), np.int64)
    return np.sort(sets)


@inline
def set_index(deck: Deck, cards: int) -> int:
    """The place of a set among all sets of its size."""
    index = count = 0
    while cards:
        index += deck.index_terms[count, lowest_bit(cards)]
        cards = without_lowest(cards)
        count += 1
    return index


@inline
def permute_suits(deck: Deck, permutation: int, cards: int) -> int:
    permuted = 0
    for suit in range(4):
        permuted |= (cards >> SUIT_BITS * suit & ONE_SUIT) << SUIT_BITS * deck.suit_maps[permutation, suit]
    return permuted


@inline
def draw_cards(deck: Deck, key: int, count: int, used: int) -> int:
    """A random set of cards that are not used yet."""
    drawn = tries = 0
    while count:
        card = deck.cards[random_below(key, tries, len(deck.cards))] & ~(used | drawn)
        drawn |= card
        count -= card != 0
        tries += 1
    return drawn
