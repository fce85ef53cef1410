"""The stored solution and checkpoint of a spot, which are never regenerated."""

import json
import shutil
from pathlib import Path

import pytest

import trainer

FOLDER = Path(__file__).parent / "v1" / "spot"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


def test_the_solution_gives_its_old_answers():
    solution = trainer.load_solution(FOLDER / "flop.solution")
    assert (solution.digest, solution.ev) == (EXPECTED["digest"], EXPECTED["ev"])
    for asked in EXPECTED["decisions"]:
        decision = solution.decision(asked["board"], asked["history"])
        is_saved = asked["history"].count("/") < 2  # the river is solved again
        assert decision.frequencies == pytest.approx(asked["frequencies"], abs=1e-6 if is_saved else 1e-3)
        assert decision.range_ev == pytest.approx(asked["range_ev"], rel=1e-6 if is_saved else 1e-2)


@pytest.mark.parametrize("folder", [FOLDER, FOLDER.parent.parent / "v2" / "spot"], ids=["version 1", "version 2"])
def test_the_checkpoint_resumes_to_the_same_solution(tmp_path, folder):
    """Within the target: where two actions tie, rounding decides, and the paths part from there."""
    shutil.copy(folder / "flop.solution.ckpt", tmp_path)
    solution = trainer.solve(FOLDER / "flop.yaml", output=tmp_path / "flop.solution")
    old = trainer.load_solution(FOLDER / "flop.solution")
    assert solution.reached_target
    assert solution.ev == pytest.approx(old.ev, abs=0.002 * old.pot)
    assert solution.frequencies == pytest.approx(old.frequencies, abs=0.01)
    assert solution.solve_seconds > 1000  # the checkpoint's clock was set forward, to show that it was used
