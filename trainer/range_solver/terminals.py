"""What every hand wins at eight terminals at once, in linear time and with card removal.

All terminals of a board share its order of hands, so each takes one SIMD lane: their reach is turned into rows of
[place, lane], swept from the weakest hand up, and turned back. With r the opponent's reach, and sums over the
opposing hands that share no card with h:

    facing(h) = Σ r
    margin(h) = Σ r of weaker hands − Σ r of stronger ones
    fold(h)   = payoff × facing(h)
    showdown(h) = (won − lost) / 2 × margin(h) + (won + lost) / 2 × facing(h)

The sweep finds those sums by subtracting the blocked hands from the whole range. Where a hand blocks nearly all of it,
the difference is mostly rounding error, and `recount_blocked` adds up the unblocked hands instead.
"""

from typing import NamedTuple

from trainer.kernel import inline, kernel
from trainer.kernel.arrays import Floats, Struct, Structs
from trainer.kernel.intrinsics import keep_rolled, prefetch_to_l2, to_int64, unsigned
from trainer.kernel.lanes import Lanes, above, filled, load, store
from trainer.kernel.tiles import EIGHT, LANES, ROWS, scaled, transpose
from trainer.poker.cards.deck import CARD_KEYS
from trainer.range_solver.program import CALLS, FOLDS, SHOWDOWNS

_STRIDE = 16  # entries asked for with each hand, which makes more rows than most sweeps are followed by
NEARLY_BLOCKED = 2.0**-7  # a hand that leaves less than this share of the opponent's reach unblocked


class BoardOrder(NamedTuple):
    """One board's part of `HandOrder`, as the traverser sees it."""

    traverser: int
    own: Structs
    opposing: Structs
    opposing_places: int
    ties: Structs


class Upcoming(NamedTuple):
    """The entries that the steps after a sweep will need. It asks the cache for them, while memory would be idle."""

    weights: Structs  # the table that both seats play by
    average: Structs
    own: int
    opposing: int


def sweep_floats(length: int) -> int:
    """The scratch space that a sweep needs: reach by card, two tiles, and reach and values by place."""
    return LANES * (CARD_KEYS + 2 * LANES + 2 * length)


@kernel
def evaluate_terminals(
    batch: Struct, kind: int, order: BoardOrder, vectors: Floats, length: int, scratch: Floats, upcoming: Upcoming
) -> None:
    own, opposing = order.own, order.opposing
    by_card, _, reach = _parts_of(scratch)
    margins, starts, total = reach[LANES * length :], scaled(batch["reach"], 0, length), filled(0.0, EIGHT)
    for place in range(0, order.opposing_places, LANES):
        transpose(vectors, place, starts, reach, LANES * place, ROWS)
    store(reach, LANES * (length - 1), total)  # for a hand that the opponent never holds
    by_card[:] = 0
    if kind == FOLDS:
        total = _add_reach(total, by_card, reach, opposing, 0, len(opposing), upcoming)
        _write_values(batch, FOLDS, own, total, vectors, length, scratch, upcoming)
        return
    first = listed = 0
    for ties in order.ties:
        stop, end = to_int64(ties["places"][order.traverser]), to_int64(ties["hands"][1 - order.traverser])
        for place in range(first, stop):
            keep_rolled()
            store(margins, LANES * place, _unblocked(total, by_card, own, place))
        total = _add_reach(total, by_card, reach, opposing, listed, end, upcoming)
        for place in range(first, stop):
            keep_rolled()
            prefetch_to_l2(upcoming.weights, upcoming.opposing + _STRIDE * place)
            weaker = load(margins, LANES * place, EIGHT)
            store(margins, LANES * place, weaker + _unblocked(total, by_card, own, place))
        first, listed = stop, end
    if kind == CALLS:
        _write_values(batch, CALLS, own, total, vectors, length, scratch, upcoming)
    else:
        _write_values(batch, SHOWDOWNS, own, total, vectors, length, scratch, upcoming)


@inline
def _parts_of(scratch: Floats) -> tuple[Floats, Floats, Floats]:
    tiles = scratch[LANES * CARD_KEYS :]
    return scratch[: LANES * CARD_KEYS], tiles, tiles[2 * LANES * LANES :]


@inline
def _write_values(
    batch: Struct,
    kind: int,
    own: Structs,
    total: Lanes,
    vectors: Floats,
    length: int,
    scratch: Floats,
    upcoming: Upcoming,
) -> None:
    """Tile by tile, so that the rows never leave the first-level cache. The vectors' padding gets zeros."""
    by_card, tiles, reach = _parts_of(scratch)
    margins, facings = reach[LANES * length :], tiles[LANES * LANES :]
    value_starts, facing_starts = scaled(batch["value"], 0, length), scaled(batch["facing"], 0, length)
    margin, tie, fold = load(batch["margin"], 0, EIGHT), load(batch["tie"], 0, EIGHT), load(batch["fold"], 0, EIGHT)
    for first in range(0, len(own), LANES):
        for row in range(LANES):
            place = first + row
            prefetch_to_l2(upcoming.average, upcoming.opposing + _STRIDE * place)
            value = facing = filled(0.0, EIGHT)
            if place < len(own):
                # weaker − stronger = weaker + (weaker or equal) − all. The hand itself cancels out.
                everyone = _unblocked(total, by_card, own, place)
                facing = everyone + load(reach, own[unsigned(place)]["place"], EIGHT)
                value = (load(margins, LANES * place, EIGHT) - everyone) * margin + facing * tie
            if kind != FOLDS:
                store(tiles, LANES * row, value)
            if kind != SHOWDOWNS:
                store(facings, LANES * row, facing * fold)
        if kind != FOLDS:
            transpose(tiles, 0, ROWS, vectors, first, value_starts)
        if kind != SHOWDOWNS:
            transpose(facings, 0, ROWS, vectors, first, facing_starts)


@kernel
def recount_blocked(batch: Struct, order: BoardOrder, vectors: Floats, length: int, scratch: Floats) -> None:
    """Follows `evaluate_terminals`, whose sums are still in `scratch`."""
    by_card, results, reach = _parts_of(scratch)
    total = filled(0.0, EIGHT)
    for hand in order.opposing:
        total = total + load(reach, hand["place"], EIGHT)
    first = tied = 0
    for ties in order.ties:
        stop, stronger = to_int64(ties["places"][order.traverser]), to_int64(ties["hands"][1 - order.traverser])
        for place in range(first, stop):
            own = order.own[unsigned(place)]
            left = _unblocked(total, by_card, order.own, place) + load(reach, own["place"], EIGHT)
            blocked = above(total * NEARLY_BLOCKED - left, 0.0)
            if blocked != 0:
                beaten = _sum_unblocked(own, order.opposing[:tied], reach)
                beating = _sum_unblocked(own, order.opposing[stronger:], reach)
                facing = beaten + beating + _sum_unblocked(own, order.opposing[tied:stronger], reach)
                margin, tie = load(batch["margin"], 0, EIGHT), load(batch["tie"], 0, EIGHT)
                store(results, 0, (beaten - beating) * margin + facing * tie)
                store(results, LANES, facing * load(batch["fold"], 0, EIGHT))
                for lane in range(LANES):
                    if blocked >> lane & 1:
                        vectors[batch["value"][lane] * length + place] = results[lane]
                        vectors[batch["facing"][lane] * length + place] = results[LANES + lane]
        first, tied = stop, stronger


@inline
def _sum_unblocked(own: Struct, hands: Structs, reach: Floats) -> Lanes:
    """The reach of those of `hands` that share no card with `own`."""
    total, first, second = filled(0.0, EIGHT), own["first"], own["second"]
    for hand in hands:
        if first != hand["first"] != second and first != hand["second"] != second:
            total = total + load(reach, hand["place"], EIGHT)
    return total


@inline
def _add_reach(
    total: Lanes, by_card: Floats, reach: Floats, hands: Structs, first: int, stop: int, upcoming: Upcoming
) -> Lanes:
    for index in range(first, stop):
        keep_rolled()
        prefetch_to_l2(upcoming.weights, upcoming.own + _STRIDE * index)
        hand = hands[unsigned(index)]
        first_card, second_card, added = hand["first"], hand["second"], load(reach, hand["place"], EIGHT)
        total = total + added
        store(by_card, first_card, load(by_card, first_card, EIGHT) + added)
        store(by_card, second_card, load(by_card, second_card, EIGHT) + added)
    return total


@inline
def _unblocked(total: Lanes, by_card: Floats, own: Structs, place: int) -> Lanes:
    """The reach counted so far, less that of each card held. The same hand is taken away twice."""
    hand = own[unsigned(place)]
    return total - load(by_card, hand["first"], EIGHT) - load(by_card, hand["second"], EIGHT)
