import ast
import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import trainer
from tests.api.conftest import LEDUC, SMALL, SPOT
from tests.in_process import run as command
from tests.processes import ROOT
from trainer.runs.sweeps import Child, JobList

SEEDS = {"training.seed": [1, 2]}


def test_type_checkers_see_the_names_that_python_finds():
    stub = ast.parse(Path(trainer.__file__).with_suffix(".pyi").read_text())
    assert sorted(name.asname for line in stub.body for name in line.names) == trainer.__all__
    assert all(getattr(trainer, name).__name__ == name and name in dir(trainer) for name in trainer.__all__)


def test_nothing_is_printed_unless_asked_for(capfd):
    trainer.train(LEDUC, output="a")
    trainer.evaluate("a")
    trainer.match("a", "random", hands=100)
    trainer.export("a")
    trainer.solve(SPOT)
    assert capfd.readouterr() == ("", "")
    lines = []
    trainer.train(LEDUC, output="b", progress=lines.append)
    assert lines[0].startswith("Training b on") and capfd.readouterr() == ("", "")
    trainer.evaluate("b", progress=True)
    assert capfd.readouterr().err.startswith('Using `method="exact"`')


def test_results_have_the_commands_keys(small_run):
    def assert_same(result, *arguments):
        shown = command(*arguments, "--json", cwd=".").json
        shown.pop("solve_seconds", None)
        assert {key: getattr(result, key) for key in shown} == shown

    assert_same(trainer.train(small_run), "train", "-c", small_run)
    assert_same(trainer.evaluate(small_run, hands=100, bets=[0.5]), "evaluate", small_run, "--hands=100", "--bets=0.5")
    river = ROOT / "configs" / "spots" / "river.yaml"
    assert_same(trainer.solve(river, output="river.solution"), "solve", "-c", river, "-o", "river.solution")


def test_where_a_run_goes_by_default():
    with pytest.raises(trainer.InputError, match="give `output=`"):
        trainer.train(LEDUC)
    assert trainer.train(LEDUC, overrides={"training.output_dir": "mine"}).output == "mine"
    assert trainer.train(SMALL, overrides={"training.iterations": 2}).output == "runs/small_deck"


def test_a_sweep_is_trained_evaluated_and_read_as_tables():
    trained = trainer.train(LEDUC, output="sweep", sweep=SEEDS)
    alone = trainer.train(LEDUC, output="alone", overrides={"training.seed": 2})
    assert trained.status == "complete" and trained.members[1].digest == alone.digest != trained.members[0].digest
    evaluated = trainer.evaluate("sweep")
    assert evaluated.members[1].exploitability_mbb == trainer.evaluate("alone").exploitability_mbb
    assert command("evaluate", "sweep", "--json", cwd=".").json == evaluated.to_dict()
    assert command("evaluate", "sweep", cwd=".").stdout.count("exploitability") == 2

    run = trainer.open_run("sweep")
    evaluations, history = pd.DataFrame(run.evaluations()), pd.DataFrame(run.history())
    assert list(evaluations["training.seed"]) == ["1", "2"]
    assert list(evaluations.exploitability_mbb) == [each.exploitability_mbb for each in evaluated.members]
    assert list(history.groupby("member").iterations.max()) == [20, 20]


def test_a_member_without_a_checkpoint_has_no_figure():
    untrained = trainer.train(LEDUC, output="sweep", sweep=SEEDS).members[0]
    for file in Path(untrained.output, "checkpoints").iterdir():
        file.unlink()
    assert [each.exploitability_mbb is None for each in trainer.evaluate("sweep").members] == [True, False]
    assert "no checkpoint yet" in command("evaluate", "sweep", cwd=".").stdout


def test_an_array_jobs_child_obeys_its_environment():
    Path("flop.yaml").write_text(SMALL.read_text().replace("game:", "game:\n  board_cards: [0, 3]"))
    children = [Child(config="flop.yaml", output=name) for name in ("first", "second")]
    Path("jobs.json").write_bytes(JobList(children=children).to_bytes())
    environment = {"AWS_BATCH_JOB_ARRAY_INDEX": 1, "TRAINER_SHARED_BUCKETS": "shared"}
    for more in ([], ["--evaluate"]):
        assert command("sweep-member", "jobs.json", "-t1", *more, cwd=".", env=environment).status == 0
    assert [each["iterations"] for each in trainer.open_run("second").evaluations()] == [200]
    assert len(list(Path("shared").iterdir())) == 1 and not Path("first").exists()
    refused = command("sweep-member", "jobs.json", cwd=".", env=environment | {"TRAINER_PRICES": "free"})
    assert refused.status == 2 and "TRAINER_PRICES" in refused.stderr


def test_exports(small_run):
    assert trainer.load_strategy(trainer.export(small_run).output).iterations == 200
    written = trainer.export(small_run, output="range.txt", format="ranges", history="r6", seat=0)
    shown = command("export", small_run, "--format=ranges", "--history=r6", "--seat=0").stdout
    assert Path(written.output).read_text() == shown and written.size_bytes == len(shown)


def test_other_threads_may_call():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(trainer.train, LEDUC, output="a").result().status == "complete"
        assert pool.submit(trainer.solve, SPOT).result().reached_target


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        *((name, {"threads": bad}) for name in ("train", "plan", "solve") for bad in (0, 1.5, True)),
        *((name, {"threads": -1}) for name in ("evaluate", "load_bot")),
        *((name, {"sweep": {"training.seed": 1}}) for name in ("train", "submit")),
        ("evaluate", {"method": "best"}),
        ("evaluate", {"hands": 0}),
        ("evaluate", {"hands": 100, "method": "exact"}),
        ("evaluate", {"bets": [-1]}),
        ("evaluate", {"bets": "0.5"}),
        ("evaluate", {"seed": -1}),
        ("export", {"format": "csv"}),
        ("export", {"depth": 1}),
        ("export", {"seat": 2, "format": "ranges"}),
        ("export", {"format": "jsonl"}),
    ],
)
def test_a_bad_argument_is_named(name, arguments, small_run):
    with pytest.raises(trainer.InputError, match=f"`{next(iter(arguments))}="):
        getattr(trainer, name)(SMALL if name in ("train", "plan", "solve", "submit") else small_run, **arguments)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("arguments", [{"config": 5}, {"output": 5}, {"overrides": 5}, {"sweep": [5]}])
def test_a_wrong_type_is_named(arguments):
    with pytest.raises(TypeError, match=f"{next(iter(arguments))} must be"):
        trainer.train(**{"config": LEDUC, "output": "a"} | arguments)


def test_the_example_plots_three_curves(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setattr(sys, "argv", ["bucket_counts.py", "out"])
    runpy.run_path(str(ROOT / "examples" / "bucket_counts.py"), run_name="__main__")
    assert Path("out/curves.png").read_bytes().startswith(b"\x89PNG")
    evaluations = pd.DataFrame(trainer.open_run("out").evaluations())
    curves = evaluations.groupby("member").exploitability_mbb
    assert list(curves.last() < curves.first()) == [True] * 3
