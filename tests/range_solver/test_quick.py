"""The quick flop: its smaller game, its answers, and how it says what it is."""

import itertools
import json
import random

import numpy as np
import pytest

import trainer
from benchmarks.flop_loss import flop_loss
from tests.exports.helpers import EIGHT_BUCKETS, SMALL, save_run
from tests.processes import error_line
from tests.range_solver.helpers import solved, spot
from trainer.errors import InputError
from trainer.poker.betting.offers import offered_actions
from trainer.poker.cards.notation import card_text, parse_cards
from trainer.poker.notation.history import replay_from
from trainer.range_solver import quick
from trainer.range_solver.layout import Layout

SPOT = {
    "game": {"ranks": "789TJQKA"},
    "board": "Kh9h7c",
    "pot": 20,
    "stack": 70,
    "oop": "TT+,AQs+,KQs:0.5,T8s,AKo",
    "ip": "QQ-77,ATs+,KJs,QJs,98s,AQo:0.7",
    "bet_sizes": {"flop": {"bet": [0.5], "raise": []}, "default": {"bet": [0.5, 1.0], "raise": []}},
}
CHECKED_DOWN = {"pot": 100, "stack": 1000, "oop": "any", "ip": "any", "bet_sizes": [], "max_all_in_pots": 1}


@pytest.fixture(scope="module")
def solution():
    return trainer.solve(SPOT, quick=True, threads=1)


@pytest.fixture
def thinned(monkeypatch):
    """The same spot, as if it were large."""
    monkeypatch.setattr(quick, "RIVER_ENTRIES", 0)
    solution = trainer.solve(SPOT, quick=True, threads=1)
    assert solution._result.layout.streets[1].decisions["r10c/"].actions == ["c", "r38"]
    return solution


@pytest.fixture
def spot_file(tmp_path):
    keys = dict(SPOT)
    (tmp_path / "spot.yaml").write_text(json.dumps({"game": keys.pop("game"), "spot": keys}))
    return "spot.yaml"


def renamed(text, suits):
    return text.translate(str.maketrans("cdhs", suits))


@pytest.mark.parametrize("board", ["Qh7c2d", "Th9h5c", "Ah8h5h", "Js6d6h"])
def test_three_rivers_a_turn_give_each_hand_nearly_its_equity(board, monkeypatch):
    """As many runouts drawn at random would miss by 3 to 4 points."""
    monkeypatch.setattr(quick, "_MOST_RIVERS", 3)
    with solved(spot(board=board, **CHECKED_DOWN), 0) as whole:
        with solved(spot(board=board, quick=True, **CHECKED_DOWN), 0) as few:
            assert set(np.diff(few.layout.runouts.first_child)[few.layout.runouts.on_street(1)]) == {3}
            errors = (few.evaluate_hands(0) - whole.evaluate_hands(0))[whole.ranges[0] > 0]
            assert few.evaluate(0)[0] + few.evaluate(1)[0] == pytest.approx(100, abs=1e-3)
        assert len(few.layout.runouts.on_street(1)) == len(whole.layout.runouts.on_street(1))
    assert np.sqrt(np.mean(errors**2)) < 0.008


@pytest.mark.parametrize("board", ["Qh7c2d", "Th9h5c", "Ah8h5h", "7h7d7c"])
def test_each_turns_rivers_have_all_of_its_chance(board):
    runouts = Layout(spot(board=board, quick=True, **CHECKED_DOWN)).runouts
    rivers = np.array(runouts.on_street(2))
    copies = np.bitwise_count(runouts.symmetries[runouts.parent[rivers]]) / np.bitwise_count(runouts.symmetries[rivers])
    by_turn = np.bincount(runouts.parent[rivers], runouts.chance[rivers] * copies)[1:]
    np.testing.assert_allclose(by_turn, 48 / 44)


def test_the_flop_keeps_its_actions_and_later_streets_one_bet():
    keys = {"board": "Qh7c2d", "pot": 60, "stack": 970, "oop": "any", "ip": "any", "max_raises_per_street": 3}
    whole, small = Layout(spot(**keys)).streets, Layout(spot(**keys, quick=True)).streets
    assert {history: node.actions for history, node in small[0].decisions.items()} == {
        history: node.actions for history, node in whole[0].decisions.items()
    }
    assert small[1].decisions["cc/"].actions == ["c", "r42"]  # between 30 and 60
    assert small[1].decisions["cc/r42"].actions == ["f", "c", "r186"]
    assert small[1].decisions["cc/r42r186"].actions == ["f", "c", "r970"]
    assert small[1].decisions["r60r240c/"].actions == ["c", "r970"]  # 381 would be most of the 730 left
    for street in small[1:]:
        assert max(sum(action[0] == "r" for action in node.actions) for node in street.decisions.values()) == 1


def test_a_small_spot_keeps_its_real_sizes(solution):
    whole, kept = Layout(spot(**SPOT)), solution._result.layout
    assert [street.rows for street in kept.streets] == [street.rows for street in whole.streets]
    assert len(kept.runouts.cards) < len(whole.runouts.cards)


def test_it_loses_little_in_the_real_game(solution, thinned):
    rough = trainer.solve(SPOT | {"max_iterations": 5}, quick=True, threads=1)
    loss = flop_loss(solution._result, 100)
    assert loss.least - 1e-3 <= loss.percent <= loss.most < 1
    assert flop_loss(thinned._result, 100).most < 2 < flop_loss(rough._result, 40).least


def test_the_judge_finds_nothing_lost_by_an_exact_solve():
    exact = trainer.solve(SPOT | {"game": {"ranks": "79TKA"}, "oop": "TT+,AK", "ip": "77+,AT", "target_percent": 0.1})
    assert abs(flop_loss(exact._result, 200).percent) < 0.1


def test_the_same_bits_on_any_threads(solution):
    assert trainer.solve(SPOT, quick=True, threads=3).digest == solution.digest


@pytest.mark.parametrize("suits", ["shdc", "dhsc"])
@pytest.mark.parametrize(
    "keys",
    [{}, {"board": "KhKd7c"}, {"ip": "QQ-77,AsQd,Td8d:0.5", "locks": [{"hands": "AdAs,TT", "strategy": {"c": 1}}]}],
    ids=["two-tone", "paired", "suits in a range and a lock"],
)
def test_the_same_bits_whatever_the_suits_are_called(keys, suits):
    first = SPOT | {"max_iterations": 10, "target_percent": 5} | keys
    second = first | {"board": renamed(first["board"], suits)}
    if "locks" in keys:
        second["ip"] = "QQ-77," + renamed("AsQd,Td8d:0.5", suits)
        second["locks"] = [{"hands": renamed("AdAs,TT", suits), "strategy": {"c": 1}}]
    one, other = (trainer.solve(each, quick=True, threads=1) for each in (first, second))
    order = [other.hands.index(card_text(sum(parse_cards(renamed(hand, suits))))) for hand in one.hands]
    assert one.ev == other.ev
    for cards, history in (("", ""), ("", "r10"), ("Qs", "r10c/c"), ("Qs8h", "r10c/cc/")):
        board = first["board"] + cards
        ours, theirs = one.policies(board, history)[1], other.policies(renamed(board, suits), history)[1]
        assert ours.any()
        assert ours.tolist() == theirs[order].tolist()


def test_a_turn_is_solved_exactly_in_the_real_tree(thinned):
    solution, board, history = thinned, "Kh9h7cQs", "r10c/"
    oop, ip = (dict(zip(solution.hands, solution.reach(board, history, seat).tolist(), strict=True)) for seat in (0, 1))
    keys = {"board": board, "pot": 40, "stack": 60, "bet_sizes": SPOT["bet_sizes"]["default"], "target_percent": 0.05}
    ranges = {"oop": oop, "ip": ip}
    ranges = {
        key: {hand: round(share, 9) for hand, share in each.items() if share > 1e-6} for key, each in ranges.items()
    }
    alone, turn = trainer.solve(SPOT | keys | ranges, threads=1), solution.decision(board, history)
    assert turn.actions == ["c", "r30", "r50", "r70"]
    assert turn.range_ev == pytest.approx(alone.ev, abs=0.005 * 40)
    assert turn.range_equity == pytest.approx(alone.equity, abs=1e-4)
    assert solution.decision(board + "7d", history + "cc/").actions == ["c", "r30", "r50", "r70"]
    with pytest.raises(InputError, match="'r38' is not among the spot's actions"):  # the smaller game's own size
        solution.decision(board, history + "r38")


def test_every_line_of_the_real_game_has_an_answer(thinned):
    solution = trainer.solve(SPOT | {"target_percent": 10, "max_iterations": 10}, quick=True, threads=1)
    rng, cards = random.Random(0), [card_text(card) for card in solution._result.layout.deck.cards.tolist()]
    for _ in range(12):
        runout = rng.sample([card for card in cards if card not in SPOT["board"]], 2)
        state = replay_from(solution.subgame.origin, "")[-1]
        while not state.finished:
            board = SPOT["board"] + "".join(runout[: state.street - 1])
            actions, strategy = solution.policies(board, state.history)
            held = (solution.subgame.ranges[state.player] > 0) & [
                hand[:2] not in board and hand[2:] not in board for hand in solution.hands
            ]
            assert actions == offered_actions(state)
            np.testing.assert_allclose(strategy.sum(axis=1), held, atol=1e-6)
            state = state.after(rng.choice(["c", *actions]))


def test_the_ranges_after_an_all_in_are_known_on_every_runout(solution):
    on_the_flop = solution.reach(history="r70c", seat=0)
    for runout in itertools.permutations(["As", "Ks", "Ah", "Qd", "7s"], 2):
        is_live = [not {hand[:2], hand[2:]} & set(runout) for hand in solution.hands]
        assert solution.reach(SPOT["board"] + "".join(runout), "r70c", 0).tolist() == (on_the_flop * is_live).tolist()


def test_a_card_that_the_ranges_rule_out_is_refused():
    solution = trainer.solve(SPOT | {"oop": "AsAd"}, quick=True, threads=1)
    with pytest.raises(InputError, match="As cannot come with these ranges"):
        solution.decision("Kh9h7cAs", "cc/")


def test_a_rake_and_a_flop_lock_are_followed(solution):
    locks = [{"hands": "AA", "strategy": {"c": 0.25, "r10": 0.75}}]
    changed = trainer.solve(SPOT | {"rake": "10%", "rake_cap": 2, "locks": locks}, quick=True, threads=1)
    assert sum(solution.ev) == pytest.approx(20, abs=1e-3)
    assert sum(changed.ev) == pytest.approx(18, abs=0.02)
    assert changed.policy("AsAd") == pytest.approx({"c": 0.25, "r10": 0.75, "r70": 0}, abs=1e-3)


def test_a_lock_past_the_flop_is_refused():
    with pytest.raises(InputError, match="past the flop"):
        trainer.solve(SPOT | {"locks": [{"history": "cc/", "strategy": {"c": 1}}]}, quick=True)


def test_a_turn_is_exact_even_when_asked_to_be_quick():
    keys = SPOT | {"board": "Kh9h7cQs", "target_percent": 0.1}
    turn = trainer.solve(keys, quick=True, threads=1)
    assert not turn.approximate
    assert 0 < turn.exploitability_percent <= 0.1
    assert turn.ev == pytest.approx(trainer.solve(keys, threads=1).ev, abs=0.02)


def test_the_commands_say_that_it_is_approximate(command, spot_file, solution):
    result = command("solve", "-c", spot_file, "--quick", "-o", "a.solution", "--json")
    assert (result.json["approximate"], result.json["exploitability_percent"]) == (True, None)
    assert (result.json["digest"], result.json["ev"]) == (solution.digest, solution.ev)
    assert "xploitability " not in result.stderr.replace("its exploitability is not known", "")
    assert "approximate" in command("solve", "-c", spot_file, "--quick", "-o", "a.solution").stdout
    assert "approximate" in command("query", "a.solution").stdout
    assert command("query", "a.solution", "--json").json["approximate"] is True
    assert "approximate" in command("query", "a.solution", "--hole", "AsAd", "--json").stderr
    assert "approximate" in command("export", "a.solution", "--format", "ranges").stderr
    assert "--force" in error_line(command("solve", "-c", spot_file, "-o", "a.solution"))


def test_many_flops_are_each_the_quick_solve(command, spot_file, solution):
    options = ("solve", "-c", spot_file, "--set", "spot.board=null", "--flops", "Kh9h7c,AsQd8c", "-o", "flops")
    result = command(*options, "--quick", "--json").json
    assert (result["approximate"], result["exploitability_percent"], result["solved"]) == (True, None, 2)
    report = command("report", "flops", "--json").json
    assert report["approximate"] is True
    assert [row["exploitability_percent"] for row in report["flops"]] == [None, None]
    assert solution.ev[0] in [pytest.approx(row["oop_ev"]) for row in report["flops"]]
    assert "approximate" in command("report", "flops").stdout
    assert command(*options, "--quick", "--json").json["solved_now"] == 0
    assert "solved with --quick" in error_line(command(*options))


def test_a_runs_flop_needs_none_of_its_later_buckets(tmp_path, monkeypatch):
    run = save_run(tmp_path / "run", SMALL, EIGHT_BUCKETS, iterations=5)
    reach = trainer.load_strategy(run).reach("AhKdTc", "r6c/", 0)
    monkeypatch.setattr("trainer.blueprint.strategy.loading.obtain_buckets", None)
    solution = trainer.solve(run=run, board="AhKdTc", history="r6c/", quick=True, threads=1)
    assert solution.approximate
    np.testing.assert_allclose(solution.reach(seat=0), reach / reach.max())
