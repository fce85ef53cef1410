"""What a bot sees: classes of hands, `act`, `reach` and `state`."""

import collections
import random
import runpy
import sys

import numpy as np
import pytest

import trainer
from tests import games
from tests.processes import ROOT
from trainer.blueprint.strategy import mappings
from trainer.blueprint.strategy.decision_point import DecisionFinder

GAME = {"ranks": "TJQKA", "stack_depth": 50, "bet_sizes": [0.5, 1.0]}
BUCKETS = {"flop_buckets": 8, "turn_buckets": 8, "river_buckets": 8}


@pytest.fixture(scope="module")
def strategy():
    return games.trained(GAME, BUCKETS, iterations=40)


@pytest.fixture(scope="module")
def leduc():
    return games.trained(games.LEDUC, iterations=40)


@pytest.mark.parametrize(
    ("typed", "cards"),
    [("as kd", "AsKd"), ("A♠ 10h", "AsTh"), ("AKs", "AhKh"), ("kas", "AcKc"), ("AKo", "AsKd"), ("1010", "TcTd")],
)
def test_hands_as_people_type_them(strategy, typed, cards):
    assert strategy.policy(typed) == strategy.policy(cards)
    assert strategy.policy("AKs") != strategy.policy("AKo")


def test_a_class_is_enough_where_it_is_unambiguous(strategy, leduc):
    assert strategy.policy("AA", "AcAdTh", "cc/") == strategy.policy("AhAs", "AcAdTh", "cc/")
    for hole, board in (("K", "K"), ("Kc", "k"), ("K", "Kd")):
        assert leduc.policy(hole, board, "rc/") == leduc.policy("Kd", "Kc", "rc/")
    with pytest.raises(trainer.InputError, match="1 hole card, not 2"):
        leduc.policy("KQ")


@pytest.mark.parametrize(
    ("hole", "board", "named"),
    [
        ("AK", "", "write AKs or AKo"),
        ("As", "", "2 hole cards, not 1"),
        ("A", "", "2 hole cards, not 1"),
        ("AAs", "", "neither suited nor offsuit"),
        ("A2s", "", "2 is not in this game's deck"),
        ("AKs", "QhJhTd", "suits matter: name the cards, as in AsKs"),
        ("AA", "AcAdAh", "no AA can be dealt"),
        ("AsKs", "QJT", "is no card"),
    ],
)
def test_other_classes_are_refused(strategy, hole, board, named):
    with pytest.raises(trainer.InputError, match=named):
        strategy.policy(hole, board, "cc/" * bool(board))


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda s: s.policy(["As", "Kd"]), "hole must be a string"),
        (lambda s: s.policies(None), "board must be a string"),
        (lambda s: s.state(["c"]), "history must be a string"),
        (lambda s: s.reach(seat="0"), "seat must be 0 or 1"),
        (lambda s: s.act("AA", seed=1.5), "whole number"),
        (lambda s: s.act("AA", seed=1, rng=random.Random()), "either seed"),
        (lambda s: s.act("AA", rng=1), "rng must be"),
        (lambda s: trainer.load_strategy(None), "run must be"),
    ],
)
def test_wrong_types_are_named(strategy, call, named):
    with pytest.raises(TypeError, match=named):
        call(strategy)


def test_act_follows_the_policy_and_its_seed(strategy):
    by_seed = [strategy.act("KQo", seed=seed) for seed in range(3000)]
    assert by_seed[:50] == [strategy.act("kq o", seed=seed) for seed in range(50)]
    generator = np.random.default_rng(1)
    for draws in (by_seed, [strategy.act("KQo", rng=generator) for _ in by_seed]):
        counts, policy = collections.Counter(draws), strategy.policy("KQo")
        assert {word: counts[word] / len(draws) for word in policy} == pytest.approx(policy, abs=0.03)


def test_reach_multiplies_a_seats_own_play(strategy):
    hand, board = strategy.hands.index("AsKd"), "QhJcTd"
    opens = strategy.policy("AsKd")["r6"]
    assert strategy.reach(board, "r6c/c")[hand] == pytest.approx(opens)
    folds = strategy.policy("AsKd", board, "r6c/r12")["f"]
    assert strategy.reach(board, "r6c/r12f")[hand] == pytest.approx(opens * folds)
    assert strategy.reach(board, "r6c/", seat=1)[hand] == pytest.approx(strategy.policy("AsKd", "", "r6")["c"])
    assert strategy.reach("AsJcTd", "r6c/")[hand] == 0
    assert strategy.reach(board + "TcTh", "r100c", seat=0)[hand] == pytest.approx(strategy.policy("AsKd")["r100"])
    with pytest.raises(trainer.InputError, match="no seat 2"):
        strategy.reach(seat=2)


def test_reach_translates_a_seats_own_off_tree_bet(strategy):
    small, between, large = (strategy.reach(history=f"r{total}", seat=0) for total in (4, 5, 6))
    share = (1 - 0.75) * (1 + 0.5) / ((1 - 0.5) * (1 + 0.75))
    assert between == pytest.approx(share * small + (1 - share) * large)


def test_many_off_tree_bets_keep_the_likeliest_mappings():
    game = {"blinds": [5, 10], "stack_depth": 3000, "ranks": "234", "suits": 2, "hole_cards": 1, "history": "full"}
    game |= {"board_cards": [0], "bet_sizes": [0.1, 0.3], "max_raises_per_street": 11}
    deep, history, stake = games.uniform(game, games.LOSSLESS), "", 10
    for _ in range(9):
        stake = max(round(1.45 * stake), deep.state(history).raises[0])
        history += f"r{stake}"
    assert len(DecisionFinder(deep._game, deep._profile.tree).find(history).mappings) == mappings.MAX_MAPPINGS
    assert sum(deep.policy("2", "", history).values()) == pytest.approx(1)


def test_remembered_betting_never_changes_an_answer(strategy):
    def outcome(find, history):
        try:
            spot = find(history)
        except trainer.InputError as error:
            return str(error)
        return spot.state, spot.actions, spot.mappings.tolist()

    dice, game, tree = random.Random(1), strategy._game, strategy._profile.tree
    remembering, plain = (
        DecisionFinder(game, tree).find,
        lambda history: DecisionFinder(game, tree).find(history.upper()),
    )
    for _ in range(3000):
        history = "".join(dice.choices(["c", "c", "c/", "c/", "r5", "r05", "r50", "r100", "r"], k=dice.randrange(6)))
        assert outcome(remembering, history) == outcome(plain, history)


def test_state_follows_the_hand(strategy):
    state = strategy.state("R6 c b4")
    assert (state.history, state.seat, state.board_cards, state.finished) == ("r6c/r10", 0, 3, False)
    assert (state.stakes, state.pot, state.to_call, state.raises) == ((6, 10), 16, 4, range(14, 101))
    folded, called = strategy.state("r6f"), strategy.state("r100c")
    assert (folded.finished, folded.seat, folded.folded, folded.board_cards) == (True, None, 1, 0)
    assert (called.folded, called.board_cards, called.raises) == (None, 5, range(0))


def test_a_bare_name_is_looked_up_among_submitted_runs(monkeypatch):
    def no_stack():
        raise trainer.TrainerError("no stack")

    monkeypatch.setattr("trainer.cloud.stack.find_stack", no_stack)
    with pytest.raises(trainer.InputError, match="no run at absent, and submitted runs are out of reach"):
        trainer.load_strategy("absent")


@pytest.mark.parametrize(
    ("name", "options", "loader"), [("strategy", [], "load_bot"), ("leduc", ["--no-search"], "load_strategy")]
)
def test_the_example_bot_finishes_its_hands(name, options, loader, request, monkeypatch, capsys):
    played = request.getfixturevalue(name)
    monkeypatch.setattr(trainer, loader, {"run": played}.get)
    monkeypatch.setattr(sys, "argv", ["bot.py", "run", *options])
    runpy.run_path(str(ROOT / "examples" / "bot.py"), run_name="__main__")
    assert [played.state(line.split()[-1]).finished for line in capsys.readouterr().out.splitlines()] == [True] * 10
