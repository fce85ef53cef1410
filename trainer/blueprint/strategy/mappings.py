"""Action translation over a whole history, and the mixed strategy that results. Compiled, for quick look-ups.

A *mapping* is a decision of the tree that the real decision is translated to, with its probability. A history that
keeps to the tree has just one.
"""

from typing import NamedTuple

import numpy as np

from trainer.blueprint.abstraction.lookup import bucket_of
from trainer.blueprint.strategy.profile import Profile, row_of, row_total
from trainer.blueprint.strategy.translation import (
    Limits,
    TreePosition,
    has_raise,
    map_check,
    map_new_street,
    map_raise,
    real_total,
)
from trainer.kernel import inline, kernel
from trainer.kernel.arrays import Floats, Ints, Struct, Structs
from trainer.kernel.intrinsics import to_int64
from trainer.poker.cards.boards import find_board
from trainer.poker.cards.deck import Deck
from trainer.poker.cards.strength import hand_strength

MAX_MAPPINGS = 64  # each off-tree bet may double them
# A hand whose strength is under `weak` answers at `shove`, the decision after an all-in, in place of `node`.
MAPPING = np.dtype(
    [("chance", "f8"), ("node", "i8"), ("block", "i8"), ("root", "i8"), ("free", "i8"), ("shove", "i8"), ("weak", "f8")]
)


class Holding(NamedTuple):
    """The cards of the player to act."""

    hole: int
    board: int
    can_improve: bool  # more cards will come
    bucket: int


def new_mappings() -> Structs:
    """With room for three times MAX_MAPPINGS: each step's are gathered behind those of the step before."""
    return np.empty(3 * MAX_MAPPINGS, MAPPING)


@kernel
def follow_betting(tree: Structs, entries: Structs, totals: Ints, mappings: Structs) -> tuple[int, bool]:
    """Fills `mappings`, given the larger stake after each action.

    Returns their number, and whether the last action was a bet that none of its mappings offered.
    """
    count = start_at(mappings, TreePosition(0, 0, 0, False))
    stake, street, acted, translated = to_int64(tree[0]["stake"]), 0, False, False
    for step in range(len(totals)):
        total = to_int64(totals[step])
        translated = total > stake
        for mapping in mappings[:count]:
            translated = translated and not has_raise(tree, mapping["node"], stake, total)
        closes = acted and total == stake
        street += closes
        count = follow_action(tree, entries, mappings, count, stake, total, street if closes else 0)
        stake, acted = total, not closes
    return count, translated


@inline
def start_at(mappings: Structs, position: TreePosition) -> int:
    return _add(mappings, 0, 0, position, 1.0)


@kernel
def follow_action(
    tree: Structs, entries: Structs, mappings: Structs, count: int, stake: int, total: int, new_street: int
) -> int:
    """Moves `count` mappings past a call or raise, and counts them again. `new_street` is 0 unless one begins."""
    end = count
    for mapping in mappings[:count]:
        position = TreePosition(mapping["node"], mapping["block"], mapping["root"], mapping["free"] != 0)
        chance = mapping["chance"]
        if new_street:
            end = _add(mappings, count, end, map_new_street(tree, entries, position, new_street, stake), chance)
        elif total == stake:
            end = _add(mappings, count, end, map_check(tree, position), chance)
        else:
            lower, upper, share, weak = map_raise(tree, position, stake, total)
            end = _add_split(mappings, count, end, lower, chance * share, upper.node if weak else lower.node, weak)
            end = _add(mappings, count, end, upper, chance * (1 - share))
    for index in range(count, end):
        mappings[index - count] = mappings[index]
    return _keep_likeliest(mappings, end - count)


@inline
def _add(mappings: Structs, start: int, end: int, position: TreePosition, chance: float) -> int:
    return _add_split(mappings, start, end, position, chance, position.node, 0.0)


@inline
def _add_split(
    mappings: Structs, start: int, end: int, position: TreePosition, chance: float, shove: int, weak: float
) -> int:
    for mapping in mappings[start:end]:
        is_there = mapping["node"] == position.node and mapping["block"] == position.block
        if is_there and mapping["free"] == position.free and mapping["shove"] == shove and mapping["weak"] == weak:
            mapping["chance"] += chance
            return end
    mapping = mappings[end]
    mapping["node"], mapping["block"], mapping["root"], mapping["free"] = position
    mapping["chance"], mapping["shove"], mapping["weak"] = chance, shove, weak
    return end + (chance > 0)


@inline
def _keep_likeliest(mappings: Structs, count: int) -> int:
    kept = 1.0
    while count > MAX_MAPPINGS:
        rarest = 0
        for index in range(count):
            if mappings[index]["chance"] < mappings[rarest]["chance"]:
                rarest = index
        kept -= mappings[rarest]["chance"]
        count -= 1
        mappings[rarest] = mappings[count]
    for mapping in mappings[:count]:
        mapping["chance"] /= kept
    return count


@kernel
def offer_totals(tree: Structs, mappings: Structs, limits: Limits, totals: Ints) -> int:
    """Fills `totals` with the different real stakes that the mappings' actions lead to, ascending, and counts them."""
    count = 0
    for mapping in mappings:
        for is_weak in range(1 + (mapping["weak"] > 0)):
            node, free = _node_of(mapping, is_weak == 1)
            for action in range(tree[node]["actions"]):
                total = action_total(tree, node, free, action, limits)
                place = _insertion_point(totals[:count], total)
                if place == count or totals[place] != total:
                    for index in range(count, place, -1):
                        totals[index] = totals[index - 1]
                    totals[place] = total
                    count += 1
    return count


@kernel
def mix_mappings(
    profile: Profile, mappings: Structs, limits: Limits, totals: Ints, dealt: Ints, first: int, rows: Floats
) -> None:
    """Adds to `rows`, as [hand, total], the probabilities of the hands from number `first` on that are not blocked."""
    tree, buckets = profile.tree, profile.buckets
    board, permutation = find_board(buckets.deck, buckets.boards, dealt)
    blockers, can_improve = dealt.sum(), len(dealt) < len(buckets.boards.new_cards)
    for mapping in mappings:
        for hand in range(first, first + len(rows)):
            if buckets.deck.hands[hand] & blockers:
                continue
            bucket = bucket_of(buckets, board, permutation, hand)
            node, free = answering_node(
                buckets.deck, mapping, Holding(buckets.deck.hands[hand], blockers, can_improve, bucket)
            )
            row, actions = row_of(tree[node], mapping["block"], bucket), to_int64(tree[node]["actions"])
            whole = row_total(profile.weights, row, actions)
            for action in range(actions):
                share = profile.weights[row + action] / whole if whole else 1 / actions
                column = _insertion_point(totals, action_total(tree, node, free, action, limits))
                rows[hand - first, column] += mapping["chance"] * share


@kernel
def is_untrained(tree: Structs, weights: Floats, mappings: Structs, bucket: int) -> bool:
    """Whether the bucket's row is all zeros on any of the mappings."""
    for mapping in mappings:
        node = tree[mapping["node"]]
        if row_total(weights, row_of(node, mapping["block"], bucket), to_int64(node["actions"])) == 0:
            return True
    return False


@inline
def answering_node(deck: Deck, mapping: Struct, holding: Holding) -> tuple[int, bool]:
    """The node where this hand answers, and whether that is `free`."""
    weak = mapping["weak"]
    return _node_of(mapping, weak > 0 and hand_strength(deck, holding.hole, holding.board, holding.can_improve) < weak)


@inline
def _node_of(mapping: Struct, is_weak: bool) -> tuple[int, bool]:
    return to_int64(mapping["shove"] if is_weak else mapping["node"]), mapping["free"] != 0 and not is_weak


@inline
def action_total(tree: Structs, node: int, free: bool, action: int, limits: Limits) -> int:
    return real_total(tree, node, free, to_int64(tree[node]["first_child"]) + action, limits)


@inline
def _insertion_point(totals: Ints, total: int) -> int:
    place = 0
    while place < len(totals) and totals[place] < total:
        place += 1
    return place
