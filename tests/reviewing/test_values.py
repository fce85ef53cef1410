"""Both methods against slow, exact calculations, on a deck of ten cards."""

import functools
import itertools
import math

import numpy as np
import pytest

from tests import games
from tests.reviewing.helpers import phh, played
from trainer.blueprint.strategy.loading import Trained
from trainer.poker.betting.rules import BettingState, Kind, action_word
from trainer.poker.cards.deck import deck_of
from trainer.poker.cards.evaluator import hand_value
from trainer.poker.cards.notation import card_text, parse_cards
from trainer.poker.notation.phh_reader import RecordedMove
from trainer.reviewing import rollouts
from trainer.reviewing.reviewer import Reviewer
from trainer.reviewing.solves import StreetSolve

GAME = {"ranks": "TJQKA", "suits": 2, "stack_depth": 5, "bet_sizes": [1.0], "history": "full"}


@functools.cache
def strategy(iterations=300):
    buckets = dict.fromkeys(("flop_buckets", "turn_buckets", "river_buckets"), 4)
    return games.trained(GAME, buckets, iterations=iterations, mccfr_samples=100)


def judged(actions, holes, blueprint=None):
    """The last decision's options, with amounts in the run's chips, and that decision."""
    blueprint = blueprint or strategy()
    reviewer = Reviewer(Trained(blueprint._config, blueprint.iterations, blueprint._profile, "", None))
    hand = played(phh(actions, holes, starting_stacks=[10, 10]), blueprint._game)
    options, chip = reviewer.review(hand)[len(hand.steps) - 1], hand.big_blind / 2
    evs = {total / chip: ev / chip for total, ev in zip(options.totals, options.evs, strict=True)}
    return evs, options, reviewer, hand


def exact_chips(policy, hand, seat, hole, others, board, mend):
    """What `seat` wins, summed over `others`, which weighs the opponent's hands, and averaged over every runout.

    Both play the blueprint. With `mend`, the player checks, calls or folds instead where that is better against the
    whole range. So no choice sees the opponent's cards, or later ones.
    """
    game, others = hand.game, {other: weight for other, weight in others.items() if weight}

    def onward(hand, others, board=board):
        return exact_chips(policy, hand, seat, hole, others, board, mend) if others else 0

    if hand.kind == Kind.FOLD:
        return min(hand.stakes) * (-1 if hand.player == seat else 1) * sum(others.values())
    if len(board) < (game.streets if hand.finished else hand.street + 1):
        left = [card for card in deck_of(game).cards.tolist() if not card & sum((hole, *board))]
        count = game.board_cards[len(board)]
        return sum(
            onward(hand, {other: weight for other, weight in others.items() if not other & draw}, (*board, draw))
            for draw in map(sum, itertools.combinations(left, count))
        ) / math.comb(len(left) - 2, count)
    if hand.finished:
        own = hand_value(hole | sum(board))
        return hand.stakes[0] * sum(w * np.sign(own - hand_value(other | sum(board))) for other, w in others.items())
    if hand.player != seat:
        shares = {other: policy(other, board, hand.history) for other in others}
        return sum(
            onward(hand.after(word), {other: weight * shares[other][word] for other, weight in others.items()})
            for word in next(iter(shares.values()))
        )
    shares = policy(hole, board, hand.history)
    values = {word: onward(hand.after(word), others) for word in shares}
    passive = max(value for word, value in values.items() if word in "fc") if mend else -math.inf
    return sum(share * max(values[word], passive) for word, share in shares.items())


@functools.cache
def policy_at(blueprint, hole, board, history):
    return blueprint.policy(card_text(hole), "".join(map(card_text, board)), history)


def exact_evs(blueprint, history, hole, flop, totals, mend=True):
    hand, cards, board = blueprint._points.find(history).state, sum(parse_cards(hole)), (0, sum(parse_cards(flop)))
    hands, seat, policy = deck_of(hand.game).hands, hand.player, functools.partial(policy_at, blueprint)
    weights = blueprint.reach(flop, history, 1 - seat) * (hands & cards == 0)
    others = dict(zip(hands.tolist(), weights / weights.sum(), strict=True))
    afters = {total: hand.after(action_word(hand.game, max(hand.stakes), int(total))) for total in totals}
    return {
        total: exact_chips(policy, after, seat, cards, others, board[: hand.street + 1], mend) + hand.stakes[seat]
        for total, after in afters.items()
    }


@pytest.mark.parametrize("iterations", [1, 300])
@pytest.mark.parametrize(
    ("actions", "history", "hole"),
    [
        ("p1 cc", "cc/", "KcJd"),
        ("p1 cc, p2 cc", "cc/c", "KcJd"),
        ("p1 cbr 5", "cc/", "TdJc"),
        ("p1 cbr 4, p2 cc", "cc/r6", "QcKd"),
    ],
)
def test_rollouts_find_the_evs_of_an_enumeration(actions, history, hole, iterations, monkeypatch):
    monkeypatch.setattr(rollouts, "FIRST_SAMPLES", rollouts.MOST_SAMPLES // 2)
    blueprint = strategy(iterations)
    holes = (hole, "????") if history == "cc/" else ("????", hole)
    evs, options, *_ = judged("p2 cc, p1 cc, d db AcQdTc," + actions, holes, blueprint)
    assert evs == pytest.approx(exact_evs(blueprint, history, hole, "AcQdTc", evs), abs=0.08)
    policy = blueprint.policy(hole, "AcQdTc", history)
    assert [chance for chance in options.chances if chance] == pytest.approx([p for p in policy.values() if p])


def test_a_decision_does_not_pay_for_an_untrained_blueprints_later_play():
    blueprint = strategy(1)
    evs, *_ = judged("p2 cc, p1 cc, d db AcQdTc, p1 cc", ("TdJc", "????"), blueprint)
    assert evs[2] > exact_evs(blueprint, "cc/", "TdJc", "AcQdTc", [2], mend=False)[2] + 0.5


def test_no_action_loses_more_than_it_puts_in():
    """The player can always give up afterwards."""
    blueprint = strategy(1)
    reviewer = Reviewer(Trained(blueprint._config, blueprint.iterations, blueprint._profile, "", None))
    actions = "p2 cbr 4, p1 cc, d db AcAdKc, p1 cc, p2 cbr 2, p1 cc, d db Kd, p1 cc, p2 cc, d db Qc, p1 cc, p2 cc"
    hand = played(phh(actions, ("TcJd", "TdJc"), starting_stacks=[14, 14]), blueprint._game)
    for at, options in reviewer.review(hand).items():
        now = hand.steps[at].state
        assert all(
            ev >= min(now.stakes[now.player] - total, 0) for total, ev in zip(options.totals, options.evs, strict=True)
        )


def test_an_estimate_sees_neither_the_opponents_cards_nor_later_ones():
    _, options, reviewer, _ = judged("p2 cbr 5", ("????", "KcJd"))
    longer = phh("p2 cbr 5, p1 cc, d db AcQdTc, p1 f", ("AdKd", "KcJd"), starting_stacks=[10, 10])
    assert reviewer.review(played(longer, strategy()._game))[0] == options


def river_equilibrium(ranges, beats, meets, pot, bet, rounds=3000):
    """Seat 0 checks or bets all-in, and seat 1 folds or calls. By regret matching; the EVs are [action, hand]."""
    regrets, averages = np.zeros((2, 2, len(beats))), np.zeros((2, 2, len(beats)))

    def values(betting, calling):
        showdown, called = beats * pot, beats * (pot + 2 * bet) - bet * meets
        first = [showdown @ ranges[1], called @ (ranges[1] * calling) + pot * meets @ (ranges[1] * (1 - calling))]
        return np.array([first, [0 * betting, called @ (ranges[0] * betting)]])

    for round_ in range(rounds):
        for seat in range(2):
            current = (regrets + 1e-30) / (regrets + 1e-30).sum(axis=1, keepdims=True)
            own = values(*current[:, 1])[seat]
            regrets[seat] = np.maximum(regrets[seat] + own - (own * current[seat]).sum(axis=0), 0)
            averages[seat] += round_ * current[seat]
    betting, calling = averages[:, 1] / averages.sum(axis=1)
    met = np.array([meets @ ranges[1], meets @ (ranges[0] * betting)])
    return values(betting, calling) / np.maximum(met, 1e-30)[:, None]


def test_a_solve_finds_the_evs_of_an_independent_equilibrium():
    *_, reviewer, hand = judged("p2 cc", ("????", "KcJd"))
    blueprint, game = reviewer._blueprint, hand.steps[0].state.game
    board = (0, *(sum(parse_cards(cards)) for cards in ("AcAdTc", "Td", "Jc")))
    stake = 4 * game.stack // 10  # so that all-in is the only bet
    checked = BettingState.open_street(game, 3, stake).after("c")
    shove = RecordedMove(checked, f"r{game.stack}")
    steps, hands = [shove, RecordedMove(checked.after(shove.action), "c")], blueprint.deck.hands
    ranges = blueprint.on_board(np.ones((2, len(hands))), board)
    solve = StreetSolve(blueprint, steps, board, ranges, 1)

    live = hands[ranges[0] > 0]
    strength = np.array([hand_value(hole | sum(board)) for hole in live.tolist()])
    meets = (live[:, None] & live == 0) * 1.0
    beats = meets * (np.sign(strength[:, None] - strength) + 1) / 2
    exact = river_equilibrium(np.ones((2, len(live))), beats, meets, 2 * stake, game.stack - stake)
    assert np.ptp(exact[0]) > stake
    for number, hole in enumerate(live.tolist()):
        assert solve.options(0, hole).evs == pytest.approx(exact[0, :, number], abs=0.03 * 2 * stake)
