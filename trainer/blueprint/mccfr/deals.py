"""Dealing a batch of hands. To the traversal a deal is only data: buckets, and who wins."""

from typing import NamedTuple

import numpy as np

from trainer.blueprint.abstraction.buckets import Buckets
from trainer.blueprint.mccfr.schedule import IterationSettings
from trainer.kernel import inline, kernel
from trainer.kernel.arrays import Floats, Ints, Structs, large_zeros
from trainer.kernel.intrinsics import prefetch
from trainer.kernel.random import random_below, random_bits, spread_bits
from trainer.poker.cards.boards import step_index, take_step
from trainer.poker.cards.deck import Deck, set_index
from trainer.poker.cards.evaluator import hand_value

BATCH = 128  # samples that advance together, so that their cache misses overlap
MAX_STREETS = 4
# What an opponent's action leads to. Looking its gain up spares a branch that the CPU could not predict.
GOES_ON, FOLDED, SHOWN, OUTCOMES = range(4)

_DEAL = np.dtype(
    [
        ("key", "i8"),  # of the sample's random numbers
        ("cards", "i8"),  # the whole board
        ("board", "i4"),
        ("permutation", "i4"),
        ("step", "i8"),
    ],
    align=True,
)


class Deals(NamedTuple):
    state: Structs  # [deal]
    order: Ints  # the deck's places, being shuffled
    dealt: Ints  # [deal, seat or 2 + street] a set of cards
    hands: Ints  # [deal, seat] the hole cards' number
    cells: Ints  # [deal, seat, street] where the bucket table holds this hand
    buckets: Ints  # [deal, seat, street]
    gains: Floats  # [deal, outcome] the traverser's, for each chip staked


def new_deals() -> Deals:
    by_street = (BATCH, 2, MAX_STREETS)
    return Deals(
        state=large_zeros(BATCH, _DEAL),
        order=large_zeros(64, np.uint8),
        dealt=large_zeros((BATCH, 2 + MAX_STREETS), np.int64),
        hands=large_zeros((BATCH, 2), np.int64),
        cells=large_zeros(by_street, np.int64),
        buckets=large_zeros(by_street, np.int64),
        gains=large_zeros((BATCH, OUTCOMES), np.float32),
    )


@kernel
def deal_batch(buckets: Buckets, settings: IterationSettings, first_sample: int, count: int, deals: Deals) -> None:
    # Each stage asks the cache for what the next one reads.
    deck, boards, table = buckets.deck, buckets.boards, buckets.table.flat
    streets = len(boards.first_board) - 1
    for deal in range(count):
        _shuffle(buckets, settings, first_sample + deal, deals, deal)
    for street in range(streets):
        for deal in range(count if street else 0):
            state = deals.state[deal]
            state["step"] = step_index(
                deck, boards, street, state["board"], state["permutation"], deals.dealt[deal, 2 + street]
            )
            prefetch(boards.steps, state["step"])
        for deal in range(count):
            _locate_buckets(buckets, street, deals, deal)
    for deal in range(count):
        own, other = deals.dealt[deal, settings.traverser], deals.dealt[deal, 1 - settings.traverser]
        board = deals.state[deal]["cards"]
        lead = hand_value(board | own, deck.six_plus) - hand_value(board | other, deck.six_plus)
        deals.gains[deal, FOLDED], deals.gains[deal, SHOWN] = 1, np.sign(lead)
    for street in range(streets):
        for deal in range(count):
            for seat in range(2):
                bucket = deals.buckets[deal, seat, street] + table[deals.cells[deal, seat, street]]
                is_grouped = settings.level > 0 and street > 0
                deals.buckets[deal, seat, street] = (
                    buckets.representatives[settings.level, street, bucket] if is_grouped else bucket
                )


@inline
def _shuffle(buckets: Buckets, settings: IterationSettings, sample: int, deals: Deals, deal: int) -> None:
    deck, state = buckets.deck, deals.state[deal]
    state["key"] = random_bits(settings.key, sample)
    point = settings.first_point + sample if settings.spread else state["key"]
    if settings.deal_count:
        point = settings.first_pool_point + random_below(state["key"], -1, settings.deal_count)
    for place in range(len(deals.order)):
        deals.order[place] = place
    state["cards"] = state["board"] = state["permutation"] = 0
    for seat in range(2):
        deals.dealt[deal, seat] = _take(deck, deals.order, point, seat * deck.hole_cards, deck.hole_cards)
        deals.hands[deal, seat] = set_index(deck, deals.dealt[deal, seat])
    taken = 2 * deck.hole_cards
    for street in range(1, len(buckets.boards.new_cards)):
        deals.dealt[deal, 2 + street] = _take(deck, deals.order, point, taken, buckets.boards.new_cards[street])
        state["cards"] |= deals.dealt[deal, 2 + street]
        taken += buckets.boards.new_cards[street]


@inline
def _take(deck: Deck, order: Ints, point: int, taken: int, count: int) -> int:
    """The next steps of a Fisher-Yates shuffle."""
    cards = 0
    for top in range(taken, taken + count):
        offset = (spread_bits(point, top) * (len(deck.cards) - top)) >> 32  # 32 random bits, scaled to the cards left
        place = np.uint32(top + offset)
        cards |= deck.cards[order[place]]
        order[place] = order[np.uint32(top)]
    return cards


@inline
def _locate_buckets(buckets: Buckets, street: int, deals: Deals, deal: int) -> None:
    deck, state = buckets.deck, deals.state[deal]
    if street:
        state["board"], state["permutation"] = take_step(deck, buckets.boards, state["step"], state["permutation"])
    for seat in range(2):
        cell = state["board"] * len(deck.hands) + deck.permuted_hands[state["permutation"], deals.hands[deal, seat]]
        prefetch(buckets.table, cell)
        deals.cells[deal, seat, street] = cell
        deals.buckets[deal, seat, street] = buckets.first_bucket[state["board"]]
