"""A quick measure of one hand, which needs no range and no table."""

from trainer.kernel import inline, kernel
from trainer.kernel.intrinsics import bit_length, lowest_bit
from trainer.poker.cards.deck import Deck
from trainer.poker.cards.evaluator import CATEGORY_SHIFT, STRAIGHT, hand_value
from trainer.poker.cards.notation import SUIT_BITS

_PAIR, _SUITED = 22, 2
_DRAWS_OUTS, _DRAWS_STRENGTH = 8, 2 / 3


@kernel
def hand_strength(deck: Deck, hole: int, board: int, can_improve: bool) -> float:
    """The share of the other hands that are no better now. A flush draw or an open straight draw counts as a pair."""
    own, others, no_better = _rank(deck, hole, board), 0, 0
    for other in deck.hands:
        if not other & (hole | board):
            others += 1
            no_better += _rank(deck, other, board) <= own
    outs = 0
    if can_improve and board:
        for card in deck.cards:
            outs += _is_made(deck, hole | board | card) and not _is_made(deck, board | card)
    return max(no_better / others, _DRAWS_STRENGTH if outs >= _DRAWS_OUTS else 0.0)


@inline
def _rank(deck: Deck, hole: int, board: int) -> int:
    """Two cards before the flop go by the power index of Jones and Kittock's SAGE system."""
    if board or deck.hole_cards == 1:
        return hand_value(hole | board, deck.six_plus)
    first, second = lowest_bit(hole), bit_length(hole) - 1
    high, low = max(first % SUIT_BITS, second % SUIT_BITS), min(first % SUIT_BITS, second % SUIT_BITS)
    return 2 * high + low + _PAIR * (high == low) + _SUITED * (first // SUIT_BITS == second // SUIT_BITS)


@inline
def _is_made(deck: Deck, cards: int) -> bool:
    return hand_value(cards, deck.six_plus) >> CATEGORY_SHIFT >= STRAIGHT
