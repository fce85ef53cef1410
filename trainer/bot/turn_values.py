"""What each hand is worth on one turn card, by the flop's solve.

That solve has only a few rivers for the card, so a draw has hit on too many or on too few. The luck is taken out with
a regression estimator: values are fitted to some powers of each hand's equity on those rivers, and the fit is then
averaged over all the rivers instead.
"""

import math

import numpy as np

from trainer.kernel.arrays import Floats
from trainer.poker.betting.rules import BettingState
from trainer.poker.cards.deck import card_sets
from trainer.poker.cards.matchups import margins_on_boards, unblocked_reach
from trainer.poker.cards.showdown import rank_hands
from trainer.range_solver.lookup import BoardReader
from trainer.range_solver.result import SolverOutput
from trainer.range_solver.runouts import chances_of_draws

_SQUARINGS = 5  # up to the 16th power, which only the nuts score on
_NEGLIGIBLE = 1e-9


def turn_values(result: SolverOutput, dealt: tuple[int, ...], state: BettingState, reach: Floats, seat: int) -> Floats:
    """[hand] counterfactual, in chips. `state` starts the turn, and `reach` is both seats' there."""
    layout, deck, game = result.layout, result.layout.deck, state.game
    values: Floats = BoardReader(result, dealt).values(layout.streets[1].decisions[state.history], reach)[seat]
    rivers = card_sets(deck.cards[deck.cards & sum(dealt) == 0], game.board_cards[-1])
    sampled = chances_of_draws(deck, layout.runouts, dealt[-1], rivers)
    if sampled.all():
        return values
    is_live = deck.hands & (rivers[:, None] | sum(dealt)) == 0
    opposing = reach[1 - seat] * is_live
    unblocked = unblocked_reach(deck, opposing) * is_live
    margins = margins_on_boards(deck, rank_hands(deck, rivers | sum(dealt)), opposing)
    features, power = [unblocked], np.clip(0.5 + 0.5 * margins / np.where(unblocked, unblocked, 1), 0, 1)
    for _ in range(_SQUARINGS):
        features.append(unblocked * power)
        power = power * power
    chance = 1 / math.comb(len(deck.cards) - sum(dealt).bit_count() - 2 * game.hole_cards, game.board_cards[-1])
    # [feature, on the sampled rivers or on all, hand]
    means = np.array([[(sampled[:, None] * each).sum(axis=0), chance * each.sum(axis=0)] for each in features])
    corrected: Floats = values + _change_of_fit(values, means)
    return corrected


def _change_of_fit(values: Floats, means: Floats) -> Floats:
    """Least squares by Gram-Schmidt, since LAPACK's rounding depends on the CPU."""
    change, scale = np.zeros(len(values)), math.fsum(means[0, 0] ** 2)
    for number, (sampled, whole) in enumerate(means):
        if (norm := math.fsum(sampled**2)) > _NEGLIGIBLE * scale:
            change += math.fsum(values * sampled) / norm * (whole - sampled)
            for later in means[number + 1 :]:
                later -= math.fsum(later[0] * sampled) / norm * means[number]
    return change
