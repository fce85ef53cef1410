"""`trainer review` and its Python twin, on a short deck with stacks of 10 big blinds."""

import pytest

import trainer
from tests.processes import error_line
from tests.reviewing.helpers import phh, phhs
from trainer.reviewing import rollouts

CHECKED_TO_THE_RIVER = "p2 cbr 5, p1 cc, d db AsKsQs, p1 cc, p2 cc, d db Td, p1 cc, p2 cc, d db Ad"
FOLDS_THE_NUTS = phh(CHECKED_TO_THE_RIVER + ", p1 cbr 15, p2 f", ("????", "JsTs"), players=["Ann", "Bo\x1b[2J"])


@pytest.fixture(autouse=True)
def few_samples(monkeypatch):
    monkeypatch.setattr(rollouts, "MOST_SAMPLES", 2 * rollouts.FIRST_SAMPLES)


def saved(tmp_path, *hands):
    (path := tmp_path / "hands.phhs").write_text(phhs(*hands))
    return path


def test_folding_the_nuts_costs_the_pot_and_comes_first(command, files, tmp_path):
    path = saved(tmp_path, phh("p2 cc", ("????", "AcAh")), FOLDS_THE_NUTS, phh("p2 f"))
    hands = command("review", files["small"], path, "--json").json["hands"]
    assert [(hand["hand"], len(hand["decisions"])) for hand in hands] == [("2", 4), ("1", 1), ("3", 0)]
    worst, *others = hands[0]["decisions"]
    assert (worst["street"], worst["method"], worst["estimated"], worst["pot_bb"]) == ("river", "solve", False, 12.5)
    assert worst["ev_loss_bb"] == pytest.approx(12.5, abs=0.001)
    assert {each["street"] for each in others if each["estimated"]} == {"preflop", "flop"}
    text = command("review", files["small"], path).stdout
    assert text.startswith("Hand 2, river: Bo\\x1b[2J's fold cost 12.50 bb\n  JsTs on AsKsQsTdAd, button; pot 12.5 bb")
    assert "\x1b" not in text and "(estimate, ±" in text


def test_calling_with_the_worst_hand_costs_the_call_of_the_shorter_stack(files, tmp_path):
    # The board has four tens, and every other hand has a better kicker.
    actions = "p2 cc, p1 cc, d db TsTdTh, p1 cc, p2 cc, d db Tc, p1 cc, p2 cc, d db Js, p1 cbr 98, p2 cc"
    (hand,) = trainer.review(
        files["small"], saved(tmp_path, phh(actions, ("????", "JcJh"), starting_stacks=[100, 24]))
    ).hands
    assert hand.decisions[0].to_call_bb == 11
    assert hand.decisions[0].ev_loss_bb == pytest.approx(11, abs=0.001)


def test_folding_aces_costs_more_than_folding_the_worst_hand(files, tmp_path):
    path = saved(tmp_path, phh("p2 f", ("????", "JcTd")), phh("p2 f", ("????", "AcAd")))
    aces, worst = trainer.review(files["small"], [path]).hands
    assert aces.hand == "2" and aces.ev_loss_bb > 1 and aces.ev_loss_bb > 2 * worst.ev_loss_bb


def test_a_random_player_loses_more_than_the_run_on_any_threads(command, files):
    command("match", files["small"], "random", "--hands", 16, "--phh", "match.phhs")
    one, three = (command("review", files["small"], ".", "--json", "-t", threads).json for threads in (1, 3))
    assert one == three and len(one["hands"]) == 16 and not one["broken"]
    random, run = one["players"]
    assert random["player"] == "random" and random["ev_loss_bb"] > 2 * run["ev_loss_bb"]


def test_a_war_of_small_raises_and_a_fold_to_no_bet(files, tmp_path):
    war = ", ".join(f"p{1 + bet % 2} cbr {2 * bet + 2}" for bet in range(9))
    actions = f"p2 cc, p1 cc, d db AsKsQs, p1 cc, p2 cc, d db Td, {war}, p2 cc, d db Ad, p1 f"
    result = trainer.review(files["small"], saved(tmp_path, phh(actions, ("JsTs", "KcKd"), starting_stacks=[28, 28])))
    worst = result.hands[0].decisions[0]
    assert len(result.hands[0].decisions) == 15
    assert worst.actions[0].played and worst.actions[0].action == "fold" and worst.ev_loss_bb >= worst.pot_bb == 20


def test_hands_at_another_depth_are_skipped_with_the_remedy(files, tmp_path):
    hands = (phh("p2 f", ("????", "AcAd"), starting_stacks=[stack] * 2) for stack in (8, 24, 200))
    result = trainer.review(files["small"], saved(tmp_path, *hands))
    assert ([hand.stack_bb for hand in result.hands], result.other_depth_hands) == ([12], 2)
    assert result.skipped == {
        f"stacks much {than} than the run's 10bb; review them with a run of their stack_depth": 1
        for than in ("shorter", "deeper")
    }


def test_a_dealers_log_in_a_folder_is_reviewed(command, files, tmp_path):
    (tmp_path / "match.log").write_text("STATE:0:r5c/cr9f:JdTc|AsKs/KdQsTh:-5|5:A|B\nSCORE:-5|5:A|B\n")
    logged = command("review", files["small"], ".", "--json")
    assert "read with blinds of 1/2" in logged.stderr and len(logged.json["hands"][0]["decisions"]) == 5
    assert logged.json["hands"][0]["players"] == ["B", "A"]


def test_limit_hands_may_pass_the_runs_cap(files, tmp_path):
    raises = "p2 cbr 4, p1 cbr 6, p2 cbr 8, p1 cc, d db AsKsQs, p1 cc, p2 cc, d db Td, p1 cc, p2 cc, d db Ad"
    limit = {"variant": "FT", "small_bet": 2, "big_bet": 4, "starting_stacks": [200, 200]}
    result = trainer.review(
        files["limit"], saved(tmp_path, phh(raises + ", p1 cbr 4, p2 f", ("????", "JsTs"), **limit))
    )
    assert 10 <= result.hands[0].decisions[0].ev_loss_bb <= 14


def test_skipped_and_broken_hands_leave_the_rest(command, files, tmp_path):
    path = saved(tmp_path, phh("", variant="PO"), "x = = 1\n", phh("p2 f", ("????", "2c2d")), phh("p1 f"), phh("p2 f"))
    result = command("review", files["small"], path, "--json")
    assert result.status == 0 and [hand["hand"] for hand in result.json["hands"]] == ["5"]
    assert result.json["skipped"] == {"not Texas hold'em": 1, "cards that the run's deck lacks": 1}
    assert [each["hand"] for each in result.json["broken"]] == ["2", "4"]
    assert f"{path}, hand 2: it is not valid TOML" in result.stderr and "at line 10" in result.stderr


@pytest.mark.parametrize(
    ("run", "text", "cause"),
    [
        ("small", None, "cannot read hands.phh"),
        ("small", "", "there is no hand in hands.phh"),
        ("small", "PokerStars Hand #1", "hands.phh is a hand history of PokerStars, which is not read: convert it"),
        ("small", "Poker Hand #HD123: Hold'em No Limit", "a hand history of GGPoker"),
        ("small", "PK\x03\x04", "hands.phh: it is a ZIP archive, which is not read: unpack it"),
        ("small", "some words", "hands.phh, hand 1: it is not valid TOML"),
        ("leduc", phh("p2 f"), "does not play Texas hold'em"),
    ],
)
def test_nothing_to_review_is_an_error(command, files, tmp_path, run, text, cause):
    if text is not None:
        (tmp_path / "hands.phh").write_text(text)
    assert cause in error_line(command("review", files[run], "hands.phh"))


def test_each_hand_is_reviewed_by_the_nearest_run_of_a_sweep(tmp_path):
    config = {
        "game": {"ranks": "TJQKA", "bet_sizes": [1.0]},
        "abstraction": {"method": "ehs2", "flop_buckets": 4, "turn_buckets": 4, "river_buckets": 4},
        "training": {"iterations": 20, "mccfr_samples": 100},
    }
    sweep = trainer.train(config, output=tmp_path / "depths", sweep={"game.stack_depth": [5, 20]}, threads=1)
    path = saved(tmp_path, *(phh("p2 f", ("????", "AcKd"), starting_stacks=[400, chips]) for chips in (11, 38, 300)))
    result = trainer.review(sweep.output, path)
    each_alone = [trainer.review(member.output, path).hands for member in sweep.members]
    assert sorted(result.hands, key=lambda hand: hand.hand) == [hand for (hand,) in each_alone]
    assert sum(result.skipped.values()) == result.other_depth_hands == 1
