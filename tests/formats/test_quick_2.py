"""A folder of quick flops, whose solution and spot have version 2. They are never regenerated."""

import json
import shutil
from pathlib import Path

import pytest

import trainer

FOLDER = Path(__file__).parent / "v2" / "quick"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


def test_the_solution_gives_its_old_answers():
    solution = trainer.load_solution(FOLDER / "solved" / "AsKs9h.solution")
    assert (solution.digest, solution.ev, solution.approximate) == (EXPECTED["digest"], EXPECTED["ev"], True)
    assert solution.policy("JsTs") == pytest.approx(EXPECTED["policy"], abs=1e-6)
    assert solution.decision("AsKs9hQd", "r10c/").range_ev == pytest.approx(EXPECTED["turn_ev"], abs=0.2)


def test_the_folder_takes_more_flops(tmp_path):
    folder = shutil.copytree(FOLDER / "solved", tmp_path / "solved")
    result = trainer.solve_flops(FOLDER / "spot.yaml", flops=["AsKs9h", "QhJdTc"], quick=True, output=folder, threads=1)
    assert (result.solved, result.solved_now, result.approximate) == (2, 1, True)
