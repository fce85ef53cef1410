"""The bucket table, its size, and look-ups in it."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trainer.config import Abstraction, Game
from trainer.config.sections import LOSSLESS
from trainer.kernel import kernel
from trainer.kernel.arrays import Ints, large_zeros
from trainer.machine import usable_threads
from trainer.poker.betting.tree import betting_streets
from trainer.poker.cards.boards import Boards, canonical_boards, street_boards
from trainer.poker.cards.counting import count_up_to_ranks, count_up_to_suits, suits_matter
from trainer.poker.cards.deck import Deck, deck_of
from trainer.threads import map_ranges

NO_BUCKET = 0xFFFF  # where the hand and the board share a card
COARSE_LEVELS = 8
_GUIDE_BUCKETS, _HANDS_PER_GUIDE_BUCKET = 4096, 16
_BOARDS_A_TASK = 4096


class Buckets(NamedTuple):
    """The bucket of a permuted hand on a canonical board is `first_bucket[board] + table[board, hand]`."""

    deck: Deck
    boards: Boards
    first_bucket: Ints  # [board] zero, unless each board has buckets of its own
    table: Ints  # [board, hand]
    # Only training needs these two.
    representatives: Ints  # [level, street, bucket] see `groups.py`
    cannot_lose: Ints  # [street, bucket] 1 or 0

    def street_table(self, street: int) -> Ints:
        return self.table[street_boards(self.boards, street)]


def is_lossless(abstraction: Abstraction) -> bool:
    return abstraction.method == "none"


def has_lossless_flop(game: Game, abstraction: Abstraction) -> bool:
    """Whether the flop is lossless while the later streets are bucketed."""
    return abstraction.flop_buckets == LOSSLESS and not is_lossless(abstraction) and betting_streets(game) > 1


@functools.cache
def bucket_counts(game: Game, abstraction: Abstraction) -> tuple[int, ...]:
    """Buckets on each street that has betting; never more than the street has different hands."""
    count = count_up_to_suits if suits_matter(game) else count_up_to_ranks
    flop = math.inf if abstraction.flop_buckets == LOSSLESS else float(abstraction.flop_buckets)
    asked = (math.inf, flop, abstraction.turn_buckets, abstraction.river_buckets)
    counts = []
    for street in range(betting_streets(game)):
        different = count(game, (game.hole_cards, *_board_groups(game, abstraction, street)))
        counts.append(different if is_lossless(abstraction) else int(min(different, asked[street])))
    return tuple(counts)


def clustered_counts(game: Game, abstraction: Abstraction) -> tuple[int, ...]:
    """Like `bucket_counts`, but a lossless flop is clustered too, to group it for the coarse start."""
    counts = bucket_counts(game, abstraction)
    if not has_lossless_flop(game, abstraction):
        return counts
    return counts[0], min(math.ceil(counts[1] / _HANDS_PER_GUIDE_BUCKET), _GUIDE_BUCKETS), *counts[2:]


def board_counts(game: Game, abstraction: Abstraction) -> list[int]:
    streets = range(betting_streets(game))
    return [count_up_to_suits(game, _board_groups(game, abstraction, street)) for street in streets]


def hand_count(game: Game) -> int:
    return math.comb(len(game.ranks) * game.suits, game.hole_cards)


def bucket_table_bytes(game: Game, abstraction: Abstraction) -> int:
    return 2 * sum(board_counts(game, abstraction)) * hand_count(game)


def empty_buckets(game: Game, abstraction: Abstraction, preflop_only: bool = False) -> Buckets:
    deck, streets = deck_of(game), 1 if preflop_only else betting_streets(game)
    boards = canonical_boards(game, streets, ordered=is_lossless(abstraction))
    table = large_zeros((len(boards.cards), len(deck.hands)), np.uint16)
    counts = bucket_counts(game, abstraction)[:streets]
    representatives = large_zeros(
        (COARSE_LEVELS, len(counts), 0 if is_lossless(abstraction) else max(counts)), np.uint32
    )
    cannot_lose = large_zeros(representatives.shape[1:], np.uint8)
    return Buckets(deck, boards, np.zeros(len(boards.cards), np.int64), table, representatives, cannot_lose)


def _board_groups(game: Game, abstraction: Abstraction, street: int) -> Sequence[int]:
    # Lossless buckets must recall the street on which each card came: the betting so far depended on it.
    groups = game.board_cards[1 : street + 1]
    return groups if is_lossless(abstraction) else (sum(groups),)


def street_fits(buckets: Buckets, street: int, count: int) -> bool:
    """Whether each hand has one of `count` buckets, or none just where the board blocks it.

    Compiled code checks no bounds, so buckets that come from a file must pass this.
    """
    table, boards = buckets.street_table(street), buckets.boards.cards[street_boards(buckets.boards, street)]

    def misfits(start: int, stop: int) -> int:
        return _count_misfits(table[start:stop], boards[start:stop], buckets.deck.hands, count)

    return not any(map_ranges(misfits, len(boards), _BOARDS_A_TASK, usable_threads()))


@kernel
def _count_misfits(table: Ints, boards: Ints, hands: Ints, count: int) -> int:
    misfits = 0
    for board in range(len(boards)):
        row, cards = table[board], boards[board]
        for hand in range(len(hands)):
            blocked = hands[hand] & cards != 0
            misfits += (blocked & (row[hand] != NO_BUCKET)) | ((not blocked) & (row[hand] >= count))
    return misfits
