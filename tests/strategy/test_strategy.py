import itertools
import random
import shutil

import pytest

import trainer
from tests.processes import LEDUC, cache_with_only_compiled_code, checkpoints, error_line, run, train
from trainer.storage import open_store
from trainer.storage.store import copy_blob

DECK = [rank + suit for rank in "TJQKA" for suit in "cdhs"]
BOARD_CARDS = (0, 3, 4, 5)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    for iterations in (1, 2000):
        train(folder, iterations=iterations)
    return folder


@pytest.fixture(scope="module")
def strategy(folder):
    return trainer.load_strategy(folder)


def decisions(strategy, history=""):
    """Every history with a player to act, found by following the actions that `policy` lists."""
    yield history
    street = history.rpartition("/")[2]
    for action in strategy.policy(*cards_for(history, DECK), history):
        if action.startswith("r") or (action == "c" and not street):
            yield from decisions(strategy, history + action)
        elif action == "c" and history.count("/") < 3 and not street.endswith("r20"):
            yield from decisions(strategy, history + "c/")


def cards_for(history, cards):
    return "".join(cards[:2]), "".join(cards[2 : 2 + BOARD_CARDS[history.count("/")]])


@pytest.mark.parametrize(
    ("history", "actions"),
    [("", "f c r6 r20"), ("c", "c r6 r20"), ("r6", "f c r18 r20"), ("r20", "f c"), ("r6c/", "c r18 r20")],
)
def test_policy_lists_the_trees_actions_in_order(strategy, history, actions):
    assert list(strategy.policy(*cards_for(history, DECK), history)) == actions.split()


def test_every_decision_sums_to_one_whatever_the_suits_are_called(strategy):
    chance, histories = random.Random(1), list(decisions(strategy))
    assert {history.count("/") for history in histories} == {0, 1, 2, 3}
    for history in histories * 5:
        cards = chance.sample(DECK, 7)
        policy = strategy.policy(*cards_for(history, cards), history)
        assert sum(policy.values()) == pytest.approx(1)
        assert min(policy.values()) >= 0
        permutation = str.maketrans("cdhs", "".join(chance.sample("cdhs", 4)))
        reordered = [cards[index].translate(permutation) for index in (1, 0, 4, 2, 3, 5, 6)]
        assert strategy.policy(*cards_for(history, reordered), history) == policy


def test_the_board_changes_the_answer(strategy):
    nuts, nothing = (strategy.policy("TsJs", board, "cc/r6")["f"] for board in ("QsKsAs", "AhAdKh"))
    assert nuts < 0.05
    assert nothing > 0.5


def test_aces_are_not_folded(strategy):
    assert strategy.policy("AsAd")["f"] < 0.01


def test_policies_agrees_with_policy(strategy):
    actions, rows = strategy.policies("QsKhAh", "cc/")
    live = [card for card in DECK if card not in ("Qs", "Kh", "Ah")]
    one_by_one = [strategy.policy(a + b, "QsKhAh", "cc/") for a, b in itertools.combinations(live, 2)]
    assert actions == list(one_by_one[0])
    assert rows.sum(axis=0).tolist() == pytest.approx([sum(each[word] for each in one_by_one) for word in actions])


def test_a_checkpoint_loads_and_plays_evenly_where_training_never_came(folder):
    untrained = trainer.load_strategy(folder / checkpoints(folder)[-1])
    assert untrained.iterations == 1
    policies = [untrained.policy(*cards_for(history, DECK), history) for history in decisions(untrained)]
    assert all(sum(policy.values()) == pytest.approx(1) for policy in policies)
    assert any(set(policy.values()) == {1 / len(policy)} for policy in policies)


def test_a_checkpoint_finds_its_runs_buckets_from_inside_its_folder(folder, strategy, tmp_path):
    name = checkpoints(folder)[0].rpartition("/")[2]
    env = {"TRAINER_CACHE_DIR": cache_with_only_compiled_code(tmp_path / "cache")}
    result = run("query", name, "--hole", "AsKd", "--json", cwd=folder / "checkpoints", env=env)
    assert result.json == strategy.policy("AsKd")
    assert result.stderr == ""


def test_a_run_and_a_checkpoint_load_from_s3(folder, strategy, s3_url):
    source = open_store(folder)
    for name in source.list():
        copy_blob(source, open_store(s3_url), name)
    for location in (s3_url, f"{s3_url}/{checkpoints(folder)[0]}"):
        assert trainer.load_strategy(location).policy("AsKd") == strategy.policy("AsKd")


def test_a_damaged_newest_checkpoint_falls_back_with_a_warning(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / checkpoints(copy)[0]).write_bytes(b"")
    with pytest.warns(UserWarning, match="is damaged"):
        assert trainer.load_strategy(copy).iterations == 1


@pytest.mark.parametrize(
    ("hole", "board", "history", "named"),
    [
        ("AsAs", "", "", "As is used twice"),
        ("AsKd", "AsQdJc", "cc/", "As is used twice"),
        ("As", "", "", "2 hole cards, not 1"),
        ("As2d", "", "", "2d is not in this game's deck"),
        ("AsKx", "", "", "'kx' is no card"),
        ("AsKd", "QhJcTd", "", "preflop, which has 0 board cards"),
        ("AsKd", "", "r6c/", "flop, which has 3 board cards"),
        ("AsKd", "", "r3", "'r3' is not legal"),
        ("AsKd", "", "f", "the hand is over"),
        ("AsKd", "", "r20c", "the hand is over"),
        ("AsKd", "", "c/", "the street is not over"),
    ],
)
def test_impossible_spots_are_named(strategy, hole, board, history, named):
    with pytest.raises(trainer.InputError, match=named):
        strategy.policy(hole, board, history)


def test_missing_runs_are_named(folder, tmp_path):
    with pytest.raises(trainer.InputError, match=f"no run at {tmp_path}"):
        trainer.load_strategy(tmp_path)
    with pytest.raises(trainer.InputError, match=r"absent\.ckpt does not exist"):
        trainer.load_strategy(tmp_path / "absent.ckpt")
    shutil.copy(folder / "run.json", tmp_path)
    with pytest.raises(trainer.InputError, match="no checkpoint yet"):
        trainer.load_strategy(tmp_path)


def test_query_prints_the_policy_or_one_line(folder, strategy):
    result = run("query", folder, "--hole", "AsKd", "--board", "QhJcTd", "--history", "r6c/", "--no-search")
    expected = [[word, f"{share:.1%}"] for word, share in strategy.policy("AsKd", "QhJcTd", "r6c/").items()]
    assert [line.split()[:2] for line in result.stdout.splitlines()] == expected
    assert "used twice" in error_line(run("query", folder, "--hole", "AsAs"))


def test_a_limit_game_has_bare_raises(tmp_path):
    train(tmp_path, config=LEDUC, iterations=200)
    policy = trainer.load_strategy(tmp_path).policy("Kc", "Kd", "rc/r")
    assert list(policy) == ["f", "c", "r"]
    assert policy["r"] > 0.9
