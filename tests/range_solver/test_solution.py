import numpy as np
import pytest

import trainer
from tests.range_solver.helpers import solution_of, solved, spot
from trainer.errors import InputError
from trainer.range_solver.file import KIND
from trainer.storage import open_store
from trainer.storage.arrays import ArrayFile, write_arrays

RANGES = {"oop": "99+,AJs+:0.5,98s", "ip": "77+,KQ,J9s"}
TURN = {"board": "Qh7h2cTc", "pot": 21, "stack": 60, "bet_sizes": ["75%"], **RANGES}
RIVER = ("Qh7h2cTc3s", "r16c/c")


def solve(saved_streets, iterations=300, **keys):
    with solved(spot(**TURN | keys), iterations) as solver:
        return solution_of(solver, saved_streets)


@pytest.fixture(scope="module")
def whole():
    return solve(2)


@pytest.mark.parametrize("saved_streets", [1, 2])
def test_a_file_answers_as_the_solve_did(tmp_path, saved_streets):
    locks = [{"history": "r16c/c", "hands": "KQ", "strategy": {"c": 0.25, "r56": 0.75}}]
    solution = solve(saved_streets, 30, rake=0.05, rake_cap=3, locks=locks, stack=100)
    solution.save(tmp_path / "a.solution")
    loaded = trainer.load_solution(tmp_path / "a.solution")
    assert (loaded.digest, loaded.ev, loaded.iterations) == (solution.digest, solution.ev, 30)
    for where in [(), RIVER]:
        for name in ("strategy", "reach", "ev", "equity", "action_ev"):
            np.testing.assert_array_equal(*(getattr(each.decision(*where), name) for each in (loaded, solution)))
    assert loaded.policy("KsQs", *RIVER) == pytest.approx({"c": 0.25, "r56": 0.75, "r100": 0})


def test_leaving_out_the_river_keeps_the_turn_and_most_of_the_bytes_go(tmp_path, whole):
    short = solve(1)
    np.testing.assert_array_equal(short.decision("", "r16").action_ev, whole.decision("", "r16").action_ev)
    for name, solution in (("short", short), ("whole", whole)):
        solution.save(tmp_path / name)
    assert 3 * (tmp_path / "short").stat().st_size < (tmp_path / "whole").stat().st_size


def test_a_river_that_is_solved_again_has_the_saved_ranges_and_value(whole):
    again, saved = (each.decision("Qh7h2cTc3s", "cc/") for each in (solve(1), whole))
    np.testing.assert_allclose(again.reach, saved.reach, rtol=1e-9)
    np.testing.assert_allclose(again.weight, saved.weight, rtol=1e-4)
    assert again.range_ev == pytest.approx(saved.range_ev, abs=0.01 * 21)
    held = saved.weight > 0
    error, checked_down = (
        np.average(abs(ev - saved.ev)[held], weights=saved.weight[held]) for ev in (again.ev, 21 * saved.equity)
    )
    assert error < checked_down / 5


@pytest.mark.parametrize("saved_streets", [1, 2])
def test_a_river_that_leaves_one_range_empty_has_no_ev(saved_streets):
    decision = solve(saved_streets, 10, oop="QcQd", ip="9c9d").decision("Qh7h2cTc9c", "cc/")
    assert np.isnan(decision.ev).all()
    assert decision.strategy.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (("3s3d",), "not in the range of oop"),
        (("AsAd", "Qh7h2c9c"), "solution of Qh7h2cTc"),
        (("AsAd", "", "r17"), "'r17' is not among.*use c, r16, r60"),
        (("AsAd", "", "r16f"), "hand is over"),
        (("AsAd", "", "cc/"), "5 board cards"),
        (("AsQh",), "used twice"),
    ],
)
def test_a_question_outside_the_spot_is_refused(whole, question, message):
    with pytest.raises(InputError, match=message):
        whole.policy(*question)


def test_a_mid_round_spot_wants_whole_histories():
    solution = solve(2, 10, history="c")
    assert solution.policy("AsAd") == solution.policy("AsAd", history="c")
    with pytest.raises(InputError, match="starts after 'c'"):
        solution.policy("AsAd", history="r16")


@pytest.mark.parametrize(
    "change",
    [
        {"board": [0, 7, 1]},
        {"board": [0, 1 << 60 | 1 << 61 | 1 << 62, 1]},
        {"origin_street": 9},
        {"history": "ff"},
        {"game": {}},
        {"max_all_in_pots": 0.1},
    ],
)
def test_a_file_whose_spot_does_not_fit_its_arrays_is_refused(tmp_path, whole, change):
    whole.save(tmp_path / "a")
    store = open_store(tmp_path)
    file = ArrayFile(store, "a", kind=KIND, newest_version=2)
    meta = file.meta | {"subgame": file.meta["subgame"] | change}
    write_arrays(store, "b", kind=KIND, version=2, meta=meta, arrays={name: file.read(name) for name in file.shapes})
    with pytest.raises(InputError, match="damaged"):
        trainer.load_solution(tmp_path / "b")
