"""The order of each seat's hands in the vectors of a board. A hand's index in a vector is its *place*.

A hand has a place if it is in the range and the board does not block it. Places go from the weakest hand up, and
suit-isomorphic hands share one.
"""

from typing import NamedTuple

import numpy as np

from trainer.kernel import inline, kernel
from trainer.kernel.arrays import Floats, Ints, Structs
from trainer.kernel.bits import without_lowest
from trainer.kernel.intrinsics import count_bits, lowest_bit, to_int64
from trainer.kernel.tiles import LANES
from trainer.poker.cards.deck import Deck
from trainer.poker.cards.showdown import BLOCKED, HAND_BITS, HAND_MASK, rank_hands
from trainer.range_solver.runouts import Runouts, in_suits_of

NO_PLACE = -1
_BOARDS_AT_ONCE = 256

# Cards and places are multiplied by LANES here, since they pick rows of that length.
_HAND = np.dtype([("first", "u2"), ("second", "u2"), ("place", "u2")])
_TIES = np.dtype([("places", "u2", 2), ("hands", "u2", 2)])


class HandOrder(NamedTuple):
    of_hand: Ints  # [board, seat, hand in the suits of the runouts], or NO_PLACE
    counts: Ints  # [board, seat]
    in_parent: Ints  # [board, seat, place] its place on the board before; on the first, its hand in the subgame
    share: Floats  # [board, seat, place] what its value counts for there
    own: Structs  # [board, seat, place] one of its hands, and the place where the other seat holds the same
    hands: Structs  # [board, seat, hand with a place] weakest first, each with that place
    ties: Structs  # [board, group of equal hands] where it ends, for each seat, in `own` and in `hands`
    groups: Ints  # [board]


def vector_length(ranges: Floats) -> int:
    """Room for either seat's hands. An odd number of cache lines keeps vectors from evicting each other."""
    return (int(np.count_nonzero(ranges, axis=1).max()) // (2 * LANES) + 1 | 1) * 2 * LANES


def bytes_per_board(deck: Deck, ranges: Floats) -> int:
    return 4 * len(deck.hands) + vector_length(ranges) * (2 * (2 + 4 + 2 * _HAND.itemsize) + 2 * _TIES.itemsize)


def order_hands(deck: Deck, runouts: Runouts, ranges: Floats) -> HandOrder:
    boards, length = len(runouts.cards), vector_length(ranges)
    places = HandOrder(
        of_hand=np.full((boards, 2, len(deck.hands)), NO_PLACE, np.int16),
        counts=np.zeros((boards, 2), np.int64),
        in_parent=np.zeros((boards, 2, length), np.uint16),
        share=np.zeros((boards, 2, length), np.float32),
        own=np.zeros((boards, 2, length), _HAND),
        hands=np.zeros((boards, 2, length), _HAND),
        ties=np.zeros((boards, 2 * length), _TIES),
        groups=np.zeros(boards, np.int64),
    )
    held = np.ascontiguousarray(in_suits_of(deck, runouts.permutation, ranges) > 0, np.uint8)
    for first in range(0, boards, _BOARDS_AT_ONCE):
        _fill(deck, runouts, held, first, rank_hands(deck, runouts.cards[first : first + _BOARDS_AT_ONCE]), places)
    places.in_parent[0] = np.argsort(deck.permuted_hands[runouts.permutation])[places.in_parent[0]]
    return places


def padded(count: Ints) -> Ints:
    """Vectors are worked on in whole registers."""
    return (count + LANES - 1) // LANES * LANES


@kernel
def _fill(deck: Deck, runouts: Runouts, held: Ints, first: int, rankings: Ints, places: HandOrder) -> None:
    for board in range(first, first + len(rankings)):
        for seat in range(2):
            _order_by_strength(deck, runouts, held, board, seat, rankings[board - first], places)
        for seat in range(2):
            _find_same_hands(deck, board, seat, places)


@inline
def _order_by_strength(
    deck: Deck, runouts: Runouts, held: Ints, board: int, seat: int, ranking: Ints, places: HandOrder
) -> None:
    count = listed = groups = 0
    strength, parent = -1, runouts.parent[board]
    for ranked in ranking:
        hand = ranked & HAND_MASK
        if ranked >= BLOCKED or not (held[0, hand] or held[1, hand]):
            continue
        groups += ranked >> HAND_BITS != strength
        strength = ranked >> HAND_BITS
        if held[seat, hand]:
            lowest, kept_here = _orbit(deck, runouts.symmetries[board], hand)
            if lowest == hand:  # ties are ranked by number, so the lowest comes first
                # This board also counts for its isomorphic boards, with the hand permuted. By the orbit-stabiliser
                # theorem, its count among them is the ratio of the permutations that keep the hand there and here.
                _, kept_before = _orbit(deck, runouts.symmetries[parent], hand)
                places.share[board, seat, count] = runouts.chance[board] * kept_before / kept_here
                places.in_parent[board, seat, count] = places.of_hand[parent, seat, hand] if board else hand
                places.of_hand[board, seat, hand] = count
                count += 1
            place = places.of_hand[board, seat, hand] = places.of_hand[board, seat, lowest]
            _describe(deck, hand, place, places.hands[board, seat], listed)
            listed += 1
        places.ties[board, groups - 1]["places"][seat] = count
        places.ties[board, groups - 1]["hands"][seat] = listed
    places.counts[board, seat], places.groups[board] = count, groups


@inline
def _find_same_hands(deck: Deck, board: int, seat: int, places: HandOrder) -> None:
    always_empty = places.own.shape[2] - 1
    for hand in range(len(deck.hands)):
        place, theirs = places.of_hand[board, seat, hand], to_int64(places.of_hand[board, 1 - seat, hand])
        if place != NO_PLACE:
            _describe(deck, hand, always_empty if theirs == NO_PLACE else theirs, places.own[board, seat], place)


@inline
def _describe(deck: Deck, hand: int, place: int, records: Structs, index: int) -> None:
    record = records[index]
    record["first"], record["second"] = LANES * deck.hand_cards[hand, 0], LANES * deck.hand_cards[hand, 1]
    record["place"] = LANES * place


@inline
def _orbit(deck: Deck, symmetries: int, hand: int) -> tuple[int, int]:
    """The lowest hand that the symmetries turn this one into, and how many of them leave it as it is."""
    lowest, kept = hand, 0
    for _ in range(count_bits(symmetries)):
        image = to_int64(deck.permuted_hands[lowest_bit(symmetries), hand])
        lowest, kept = min(lowest, image), kept + (image == hand)
        symmetries = without_lowest(symmetries)
    return lowest, kept
