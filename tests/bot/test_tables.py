"""Other blinds, antes and stacks; sweeps over depths; deadlines; and the bot file."""

import pickle
import random
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest
from pokerkit import Automation, NoLimitTexasHoldem

import trainer
from tests.bot.helpers import alone, bot
from tests.processes import ROOT, error_line
from trainer.bot import deadline, solves
from trainer.errors import InputError
from trainer.poker.cards.deck import deck_of
from trainer.poker.cards.notation import card_text
from trainer.storage import open_store
from trainer.storage.arrays import ArrayFile, write_arrays

SPOTS = [("AcTd", "", ""), ("AcTd", "", "r11"), ("AcTd", "KcQc9d", "r4c/c"), ("AcTd", "KcQc9dJh", "r4c/cc/r7")]
CONFIG = {
    "game": {"ranks": "9TJQKA", "suits": 3, "bet_sizes": [0.5]},
    "abstraction": {"method": "ehs2", "flop_buckets": 2, "turn_buckets": 2, "river_buckets": 2},
    "training": {"iterations": 100, "mccfr_samples": 100},
}


@pytest.fixture(scope="module")
def depths(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bots") / "depths"
    return trainer.train(CONFIG, output=folder, sweep={"game.stack_depth": [20, 8]}, threads=1)


def load(run):
    return trainer.load_bot(run, search_iterations=6, threads=1)


@pytest.mark.parametrize("searches", [True, False])
def test_only_the_size_of_a_chip_changes_nothing(searches):
    player = bot("flushes") if searches else alone("flushes")
    for hole, board, history, scaled in (
        ("AcTd", "", "r4", "r200"),
        ("AcTd", "KcQc9dJh9c", "r4c/cc/cc/", "r200c/cc/cc/"),
    ):
        own, other = player.policy(hole, board, history), player.policy(hole, board, scaled, blinds=(50, 100))
        assert [f"r{50 * int(word[1:])}" if word[1:] else word for word in own] == list(other)
        assert list(own.values()) == pytest.approx(list(other.values()), abs=0.02)


@pytest.mark.parametrize("searches", [True, False])
def test_pokerkit_takes_every_answer_at_tables_that_differ_in_each_hand(searches):
    player, dice = bot("flushes", 2) if searches else alone("flushes"), random.Random(2)
    names = list(map(card_text, deck_of(player._game).cards.tolist()))
    for _ in range(25 if searches else 300):
        big, cards = dice.choice([2, 5, 100, 30_000]), dice.sample(names, 7)
        stacks = dice.sample([dice.randint(11 * big, 16 * big), dice.randint(11 * big, 60 * big)], 2)
        table = {"blinds": (big // 2, big), "ante": big // 10, "stacks": stacks}
        judge = NoLimitTexasHoldem.create_state(
            tuple(Automation), True, table["ante"], table["blinds"], big, stacks[::-1], 2
        )
        state = player.state(**table)
        while not state.finished:
            assert (state.seat, state.to_call) == (1 - judge.actor_index, judge.checking_or_calling_amount)
            policy = player.policy("".join(cards[:2]), "".join(cards[2:][: state.board_cards]), state.history, **table)
            earlier = stacks[state.seat] - judge.stacks[judge.actor_index] - judge.bets[judge.actor_index]
            totals = [int(word[1:]) for word in policy if word[1:]] + [*state.raises[:1], *state.raises[-1:]]
            assert sum(policy.values()) == pytest.approx(1)
            assert all(judge.can_complete_bet_or_raise_to(total - earlier) for total in totals)
            total = dice.choice(totals) if totals and dice.random() < 0.3 else None
            judge.check_or_call() if total is None else judge.complete_bet_or_raise_to(total - earlier)
            state = player.state(state.history + ("c" if total is None else f"r{total}"), **table)
        assert not judge.status


def test_the_search_has_the_real_stacks_and_a_larger_bet_is_all_in():
    player, table = bot("flushes"), {"blinds": (5, 10), "stacks": (1000, 93)}
    assert list(player.policy("AcTd", "KcQc9d", "r20c/c", **table))[-1] == "r93"
    assert player.state("r20c/c", **table).raises == range(30, 1001)
    assert player.policy("AcTd", "KcQc9d", "r20c/cr1000", **table) == player.policy(
        "AcTd", "KcQc9d", "r20c/cr93", **table
    )
    assert list(player.policy("AcTd", "KcQc9d", "r20c/r70", **table)) == ["f", "c", "r120"]  # a whole raise
    assert player.state(blinds=(5, 10), stacks=(4, 500)).finished


def test_slumbots_prefix_implies_its_table():
    player = alone("hold'em")
    assert player.state("slumbot:b200").raises == range(300, 20_001)
    assert list(player.policy("AsJd", "", "Slumbot: b300")) == ["f", "c", "r900", "r20000"]
    assert list(player.policy("AsJd", "", "slumbot:b300").values()) == list(player.policy("AsJd", "", "r6").values())
    assert player.state("slumbot:b6", blinds=(1, 2)).raises == range(10, 401)


def test_a_far_depth_is_refused_with_the_command_that_trains_it():
    for player in (bot("hold'em"), alone("hold'em")):
        with pytest.raises(InputError, match=r"is 20 big blinds.* for 100.*trainer train .*game.stack_depth=20"):
            player.policy("AsJd", "", "r4", stacks=(40, 200))
    assert bot("hold'em").policy("AsAd", "", "r6", stacks=(600, 600))["r600"] > 0  # both are deep
    assert bot("hold'em").act("AsAd", blinds=(50, 100), ante=100, stacks=(10_000, 10_000))


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"blinds": (100, 50)}, "small blind first"),
        ({"blinds": 100}, "`blinds=`"),
        ({"blinds": (0.5, 1)}, "whole chips"),
        ({"blinds": (0, 0)}, "nothing to play for"),
        ({"ante": -1}, "`ante=`"),
        ({"stacks": "24"}, "`stacks=`"),
        ({"stacks": (0, 24)}, "`stacks=`"),
        ({"stacks": (10**6, 10**6)}, "the limit"),
        ({"seconds": 0}, "`seconds=`"),
        ({"seconds": float("nan")}, "`seconds=`"),
    ],
)
def test_a_bad_table_or_deadline_is_refused(given, named):
    with pytest.raises(InputError, match=named):
        bot("flushes").act("AcTd", **given)


def test_a_sweep_plays_by_its_nearest_blueprint(depths):
    player = load(depths.output)
    for member, stacks in zip(depths.members, ((900, 34), (19, 19)), strict=True):
        assert player.policy("AcTd", stacks=stacks) == trainer.load_strategy(member.output).policy(
            "AcTd", stacks=stacks
        )
    with pytest.raises(InputError, match="8, 20 big blinds, and the stacks are not known"):
        player.policy("AcTd")
    with pytest.raises(InputError, match="nearest blueprint is for 20"):
        player.policy("AcTd", stacks=(200, 200))


def test_a_sweep_of_anything_else_is_refused(tmp_path):
    config = CONFIG | {"training": {"iterations": 1, "mccfr_samples": 1}}
    trainer.train(config, output=tmp_path, sweep={"game.stack_depth": [5], "training.seed": [1, 2]}, threads=1)
    with pytest.raises(InputError, match="one run for each depth"):
        load(tmp_path)


def test_a_bot_file_plays_exactly_as_its_runs_with_no_buckets(depths, tmp_path, monkeypatch):
    monkeypatch.setattr("trainer.blueprint.strategy.loading.obtain_buckets", None)
    shutil.copytree(depths.output, tmp_path / "copy", ignore=shutil.ignore_patterns("buckets"))
    written = trainer.export(tmp_path / "copy", format="bot", output=tmp_path / "a.bot")
    assert written.size_bytes < 20_000 and str(tmp_path.parent).encode() not in (tmp_path / "a.bot").read_bytes()
    players = load(depths.output), pickle.loads(pickle.dumps(load(tmp_path / "a.bot")))
    for spot in SPOTS:
        for stacks in ((40, 40), (17, 50)):
            assert players[0].policy(*spot, stacks=stacks) == players[1].policy(*spot, stacks=stacks)
    assert trainer.export(depths.output, format="bot", output=tmp_path / "a.bot") == written  # the same work again
    with pytest.raises(InputError, match="force"):
        trainer.export(depths.members[0].output, format="bot", output=tmp_path / "a.bot")


def test_the_commands_take_a_bot_file(depths, command):
    assert command("export", depths.members[1].output, "--format", "bot", "-o", "a.bot").status == 0
    spot = "--hole", "AcTd", "--history", "r200", "--blinds", "50/100", "--stacks", "700,900", "--json"
    expected = load("a.bot").policy("AcTd", "", "r200", blinds=(50, 100), stacks=(700, 900))
    assert command("query", "a.bot", *spot).json == expected
    assert command("query", "a.bot", "--json").json["search"]
    assert command("match", "a.bot", "always-fold", "--hands", 4, "--json").json["search"]
    for arguments in (["query", "a.bot", *spot, "--no-search"], ["export", "a.bot"]):
        assert "is a bot file" in error_line(command(*arguments))


@pytest.mark.parametrize(
    "spoil", [lambda weights: weights[1:], lambda weights: -weights, lambda weights: weights * np.nan]
)
def test_a_bot_file_that_does_not_fit_its_game_is_refused(depths, tmp_path, spoil):
    trainer.export(depths.members[0].output, format="bot", output=tmp_path / "a.bot")
    file = ArrayFile(store := open_store(tmp_path), "a.bot", kind="bot", newest_version=1)
    write_arrays(
        store, "b.bot", kind="bot", version=1, meta=file.meta, arrays={"weights-0": spoil(file.read("weights-0"))}
    )
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path / "b.bot")


def test_a_hurried_answer_changes_no_later_one_and_ample_time_changes_nothing(monkeypatch):
    expected = [bot("flushes").policy(*spot) for spot in SPOTS]
    assert [bot("flushes").policy(*spot, seconds=1000) for spot in SPOTS] == expected
    hurried = bot("flushes")
    with monkeypatch.context() as patch:
        patch.setattr(deadline.Pace, "most_entries", lambda *_: 1)
        thin = hurried.policy(*SPOTS[2], seconds=1000)
        assert len(thin) < len(expected[2]) and sum(hurried.policy(*SPOTS[3], seconds=1000).values()) == pytest.approx(
            1
        )
    assert [hurried.policy(*spot) for spot in SPOTS] == expected


def test_a_solve_stops_iterating_at_its_deadline():
    player = bot("flushes", 100_000)
    state = player._decision(player._game, "r4c/")
    solve, *_ = player._solve(state, (0, int(player._deck.cards[:3].sum())), 1, deadline=0)
    assert 12 <= solve.result.iterations < 10_000


def test_a_rule_answers_while_the_search_is_stuck(monkeypatch):
    player, released = bot("hold'em"), threading.Event()
    monkeypatch.setattr(solves.Solves, "solve_for", lambda *_: released.wait())
    try:
        for hole, action in (("AsQd", "c"), ("4s3d", "f")):
            assert player.act(hole, "Qh7c2d", "r6c/r30", seconds=0.05) == action
        assert player.policy("AsQd", "", "r6", seconds=0.05) == alone("hold'em").policy("AsQd", "", "r6")
    finally:
        released.set()


@pytest.mark.long
def test_nothing_compiles_once_the_bot_is_loaded(depths, tmp_path):
    program = """
import sys, trainer
from numba.core.dispatcher import Dispatcher
from tests.bot.test_bot import wild_questions
player = trainer.load_bot(sys.argv[1], search_iterations=2)
compile = Dispatcher.compile
def refuse(kernel, types):
    assert types in kernel.overloads, kernel
    return compile(kernel, types)
Dispatcher.compile = refuse
for hole, board, state in wild_questions(player._game, 1, 30):
    player.act(hole, board, state.history)
    player.act(hole, board, state.history, stacks=(900, 40), seconds=1e-9)
player.act("AcTd", "", "r300", blinds=(50, 100), stacks=(300, 5000))
"""
    subprocess.run([sys.executable, "-c", program, depths.members[0].output], check=True, cwd=ROOT)
