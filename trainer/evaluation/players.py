"""How compiled code chooses a player's action, in a match or in a rollout."""

from collections.abc import Sequence
from typing import NamedTuple

from trainer.blueprint.strategy.mappings import (
    Holding,
    action_total,
    answering_node,
    follow_action,
    follow_betting,
    is_untrained,
)
from trainer.blueprint.strategy.profile import Profile, row_of, sample_action
from trainer.blueprint.strategy.translation import limits_of
from trainer.evaluation.betting import KernelBetting, Rules, betting_of, raise_limits, rules_of
from trainer.evaluation.built_ins import BuiltIn, built_in_total
from trainer.kernel import inline, kernel
from trainer.kernel.arrays import Floats, Ints, Structs
from trainer.kernel.intrinsics import to_int64
from trainer.kernel.random import random_bits
from trainer.poker.betting.rules import BettingState, action_word
from trainer.poker.cards.deck import Deck

__all__ = ["BUILT_INS", "TRAINED", "TRICKSTERS", "BuiltIn", "Player", "built_in_action", "choose_action", "draw_total"]

BUILT_INS = {player.name.lower().replace("_", "-"): player for player in BuiltIn}
TRICKSTERS = tuple(name for name, player in BUILT_INS.items() if player >= BuiltIn.MIN_BET)
TRAINED = 0


class Player(NamedTuple):
    style: int  # TRAINED, or a `BuiltIn`, which ignores the arrays
    tree: Structs
    entries: Structs  # the tree's `round_entries`
    weights: Floats


class Choice(NamedTuple):
    total: int  # the player's stake after it
    fold_chance: float  # that the action had of being a fold
    translated: bool  # whether it answers a bet that the player's tree lacks
    untrained: bool


def built_in_action(player: BuiltIn, states: Sequence[BettingState], key: int) -> str:
    """The ACPC word of its action after `states`, as `replay` gives them. `key` seeds a random choice."""
    state = states[-1]
    total, _ = built_in_total(rules_of(state.game), int(player), betting_of(state), key % 2**63)
    return action_word(state.game, max(state.stakes), total)


@inline
def choose_action(
    rules: Rules,
    deck: Deck,
    player: Player,
    betting: KernelBetting,
    earlier: Ints,
    holding: Holding,
    key: int,
    mappings: Structs,
) -> Choice:
    """An action drawn with the key's random numbers. `mappings` is scratch space."""
    if player.style != TRAINED:
        total, fold_chance = built_in_total(rules, player.style, betting, key)
        return Choice(total, fold_chance, False, False)
    count, translated = follow_betting(player.tree, player.entries, earlier, mappings)
    total, fold_chance = draw_total(rules, deck, player.tree, player.weights, betting, mappings[:count], holding, key)
    return Choice(
        total, fold_chance, translated, is_untrained(player.tree, player.weights, mappings[:count], holding.bucket)
    )


@kernel
def draw_total(
    rules: Rules,
    deck: Deck,
    tree: Structs,
    weights: Floats,
    betting: KernelBetting,
    mappings: Structs,
    holding: Holding,
    key: int,
) -> tuple[int, float]:
    """A stake drawn from `Strategy.policy`'s mix, and the chance of a fold on the mapping that was drawn."""
    index, left = 0, uniform(key, 1)
    while index < len(mappings) - 1 and left >= mappings[index]["chance"]:
        index, left = index + 1, left - mappings[index]["chance"]
    mapping, (least, most) = mappings[index], raise_limits(rules, betting)
    node, free = answering_node(deck, mapping, holding)
    row = row_of(tree[node], mapping["block"], holding.bucket)
    limits = limits_of(betting.own_stake, betting.stake, betting.bets, least, most)
    action, first_chance = sample_action(weights, row, to_int64(tree[node]["actions"]), uniform(key, 0))
    first_is_fold = action_total(tree, node, free, 0, limits) < betting.stake
    return action_total(tree, node, free, action, limits), first_chance if first_is_fold else 0.0


@inline
def rollout_step(
    rules: Rules,
    profile: Profile,
    entries: Structs,
    before: KernelBetting,
    betting: KernelBetting,
    mappings: Structs,
    count: int,
    holding: Holding,
    key: int,
) -> tuple[int, int]:
    """Moves `count` mappings past the action from `before` to `betting`, and draws the strategy's reply.

    Returns the new number of mappings, and the stake after the reply.
    """
    new_street = betting.street if betting.street > before.street else 0
    count = follow_action(profile.tree, entries, mappings, count, before.stake, betting.stake, new_street)
    return count, draw_total(
        rules, profile.buckets.deck, profile.tree, profile.weights, betting, mappings[:count], holding, key
    )[0]


@inline
def holding_at(betting: KernelBetting, hole: int, dealt: Ints, buckets: Ints) -> Holding:
    """`dealt` and the hand's `buckets` go by street, to the end of the game."""
    street = betting.street
    return Holding(hole, dealt[: street + 1].sum(), street + 1 < len(dealt), buckets[street])


@inline
def uniform(key: int, counter: int) -> float:
    """A random number in [0, 1)."""
    return (random_bits(key, counter) & 0xFFFFFFFF) / 2.0**32
