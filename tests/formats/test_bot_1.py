"""A bot file of version 1, for two depths. It is never regenerated."""

import json
from pathlib import Path

import pytest

import trainer

FOLDER = Path(__file__).parent / "v1" / "bot"


def test_it_opens_as_it_did_and_searches_after():
    bot = trainer.load_bot(FOLDER / "depths.bot", search_iterations=20)
    for stack, policy in json.loads((FOLDER / "expected.json").read_text()).items():
        assert bot.policy("AcQd", stacks=(int(stack), 500)) == pytest.approx(policy)
    assert bot.policy("AcAd", "AhAsKd", "r4c/r16", stacks=(16, 16))["c"] == pytest.approx(1, abs=0.01)
