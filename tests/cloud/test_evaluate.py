import json

import boto3
import pytest

from tests.cloud.helpers import save
from tests.cloud.test_jobs import write_log
from trainer.batch import evaluation as evaluate_on_batch
from trainer.errors import InputError
from trainer.planning.memory import EvaluationNeeds
from trainer.planning.prices import prices_for
from trainer.planning.workers import plan_workers
from trainer.runs.attempts import Point
from trainer.runs.checkpoints import checkpoint_names, open_checkpoint
from trainer.runs.evaluations import SHARDS, Evaluation, read_evaluations, record_evaluation
from trainer.storage import open_store

SUBMIT = ("evaluate", "leduc", "--submit")
GIB = 1 << 30


@pytest.fixture
def trained(account, submitted):
    account.job["status"] = "SUCCEEDED"
    save(submitted, 50)
    return save(submitted, 100, status="complete")


@pytest.fixture
def queued(account, trainer, trained):
    """The array job, and the one that combines its shards."""
    result = trainer(*SUBMIT)
    assert result.status == 0, result
    return list(account.jobs.values())[1:]


def side_status(trainer):
    return json.loads(trainer("status", "leduc", "--json").out)["side_jobs"][0]["status"]


def test_an_array_and_its_combiner_get_the_newest_checkpoint_and_the_runs_image(account, trained, queued):
    training, shards, combine = account.jobs.values()
    command = ["evaluate", f"{trained.location}/checkpoints/000001-00000000100.ckpt", "--method", "exact"]
    assert shards["container"]["command"] == [*command, "--worker", "/2", "--threads", "4"]
    assert combine["container"]["command"] == [*command, "--threads", "4"]
    assert (shards["arrayProperties"], combine["dependsOn"]) == ({"size": 2}, [{"jobId": shards["jobId"]}])
    assert "arrayProperties" not in combine
    assert {(job["jobQueue"], account.image_of(job)) for job in queued} == {
        ("c7i-True-small", account.image_of(training))
    }


def test_the_bots_bound_gets_its_settings_and_a_cap(account, trainer, trained):
    result = trainer(*SUBMIT, "--search-iterations", "7", "--bets", "0.5,1200%", "--json")
    _, shards, combine = account.jobs.values()
    flags = ["--search", "--hands", "400", "--seed", "0", "--search-iterations", "7", "--bets", "0.5,1200.0%"]
    assert shards["container"]["command"][2:] == [*flags, "--worker", "/2", "--threads", "4"]
    assert combine["container"]["command"][2:] == [*flags, "--threads", "4"]
    assert 0 < json.loads(result.out)["max_cost_usd"] < 5


def planned(needs, ceiling=96):
    found = plan_workers(needs, "c7g", ceiling, 10_000, lambda _: True)
    return found.instance.name, found.threads, found.number


def test_the_size_follows_the_memory_and_the_workers_the_time():
    assert planned(EvaluationNeeds(1, GIB, 1000)) == ("c7g.xlarge", 4, 2)
    assert planned(EvaluationNeeds(10 * 3600, GIB, 1000)) == ("c7g.xlarge", 4, 10)
    assert planned(EvaluationNeeds(10 * 3600, GIB, 3 * GIB)) == ("c7g.xlarge", 2, 20)
    assert planned(EvaluationNeeds(1e9, 10 * GIB, 1000)) == ("c7g.2xlarge", 8, SHARDS)
    assert planned(EvaluationNeeds(1, GIB, 1000), ceiling=2) == ("c7g.large", 2, 2)
    with pytest.raises(InputError, match="lbr"):
        planned(EvaluationNeeds(1, 200 * GIB, 1000))


def test_the_workers_take_a_size_that_the_spot_quota_allows(account, trainer, trained):
    account.quota = 1
    assert "need a c7i.large or larger on spot" in trainer(*SUBMIT).refusal()
    assert len(account.jobs) == 1
    account.quota = 2
    assert json.loads(trainer(*SUBMIT, "--json").out)["instance"] == "c7i.large"


def test_the_cost_of_all_the_workers_comes_before_the_question(trainer, trained, monkeypatch):
    monkeypatch.setattr(evaluate_on_batch, "evaluation_needs", lambda _: EvaluationNeeds(10 * 3600, GIB, 1000))
    said = trainer(*SUBMIT, typed="n\n").err
    assert said.index("Expected:") < said.index("If it hung:") < said.index("[y/N]")
    reply, price = json.loads(trainer(*SUBMIT, "--json").out), prices_for(["c7i.xlarge"], live=False)["c7i.xlarge"]
    assert reply["workers"] == 20  # of two cores, each with 3 minutes to start and 15 of work
    assert reply["cost"]["expected_usd"] == pytest.approx(20 * 18 / 60 * price.expected_rate(spot=True))
    assert reply["cost"]["timeout_usd"] == pytest.approx((20 + 1) * 183 / 60 * price.highest_rate(spot=True))


def test_only_an_idle_submitted_run_with_a_checkpoint_is_taken(account, trainer, submitted):
    save("local", 10)
    assert "without --submit" in trainer("evaluate", "local", "--submit").refusal()
    assert "the run's name" in trainer("evaluate", "local/checkpoints/a.ckpt", "--submit").refusal()
    assert "training job of leduc is still queued" in trainer(*SUBMIT).refusal()
    account.job["status"] = "FAILED"
    assert "trainer resume leduc" in trainer(*SUBMIT).refusal()
    assert "no evaluation" in trainer("logs", "leduc", "--evaluation").refusal()
    save(submitted, 10)
    declined = trainer(*SUBMIT, typed="n\n")
    assert (declined.status, "of CPU time" in declined.err) == (130, True)
    digest = account.image_of(account.job).partition("@")[2]
    boto3.client("ecr").batch_delete_image(repositoryName=account.name.lower(), imageIds=[{"imageDigest": digest}])
    assert "expired" in trainer(*SUBMIT).refusal()
    assert len(account.jobs) == 1


def test_only_an_exact_result_for_that_digest_leaves_nothing_to_queue(account, trainer, trained):
    digest = open_checkpoint(trained, checkpoint_names(trained)[0]).file.digest
    record_evaluation(trained, Evaluation(method="exact", digest="ab", iterations=50, exploitability_mbb=9))
    record_evaluation(trained, Evaluation(method="lbr", digest=digest, iterations=100, exploitability_mbb=3))
    assert trainer(*SUBMIT, typed="n\n").status == 130
    record_evaluation(trained, Evaluation(method="exact", digest=digest, iterations=100, exploitability_mbb=7))
    reply = json.loads(trainer(*SUBMIT, "--json").out)
    assert (reply["status"], reply["exploitability_mbb"], len(account.jobs)) == ("complete", 7, 1)


def test_a_failure_half_way_leaves_no_job(account, trainer, trained, monkeypatch):
    submit_job = account.submit_job
    with monkeypatch.context() as patch:
        patch.setattr(account, "submit_job", lambda **job: account.denied.add("SubmitJob") or submit_job(**job))
        assert "Cannot queue leduc-combine" in trainer(*SUBMIT).err
    account.denied.clear()
    monkeypatch.setattr(type(trained), "create", lambda *_: False)
    assert "another command" in trainer(*SUBMIT).err
    assert [job.get("isTerminated") for job in account.jobs.values()] == [None, True, True, True]
    assert json.loads(trainer("status", "leduc", "--json").out)["side_jobs"] == []


def test_an_active_evaluation_holds_off_others_until_its_workers_have_stopped(account, trainer, queued):
    shards, combine = queued
    assert side_status(trainer) == "queued"
    shards.update(status="PENDING", arrayProperties={"statusSummary": {"RUNNING": 1, "SUCCEEDED": 1, "FAILED": 0}})
    assert "1 RUNNING, 1 SUCCEEDED\n" in trainer("status", "leduc").out
    assert "complete, evaluation running" in trainer("status").out
    assert "evaluation job of leduc is still running" in trainer(*SUBMIT).refusal()
    assert (
        "evaluation job of leduc is still running"
        in trainer("resume", "leduc", "--set", "training.iterations=200").refusal()
    )

    later = ["FAILED", "PENDING", "PENDING"]
    account.on_describe = lambda: shards.get("isTerminated") and later and shards.update(status=later.pop())
    assert "Cancelled the evaluation" in trainer("cancel", "leduc").out
    assert (shards["status"], combine["isTerminated"], side_status(trainer)) == ("FAILED", True, "cancelled")
    assert trainer(*SUBMIT).status == 0
    assert side_status(trainer) == "queued"


def test_a_failed_evaluation_leads_to_its_workers_logs(account, trainer, queued):
    for job in queued:
        job["status"] = "FAILED"
    child = f"{queued[0]['jobId']}:1"
    account.jobs[child] = queued[0] | {"jobId": child, "container": {"logStreamName": "worker"}}
    write_log(account, "worker", "error: no room")
    assert "`trainer logs leduc --evaluation`" in trainer("status", "leduc").out
    assert trainer("logs", "leduc", "--evaluation", "--follow").out == "[shards 1] error: no room\n"
    account.jobs.clear()
    assert side_status(trainer) == "unknown"
    assert f"log group {account.name}" in trainer("logs", "leduc", "--evaluation").err


def test_a_folder_shows_its_regret_and_strength_and_a_download_keeps_them(trainer):
    history = [Point(seconds=1, iteration=1, traversals_per_second=1, regret_mbb=mbb) for mbb in (80, 12.5, None)]
    store = save("local", 20, history=history)
    save("local", 40, epoch=2)
    record_evaluation(store, Evaluation(method="exact", digest="aa", iterations=20, exploitability_mbb=90))
    assert "exploitability 90.00 mbb/hand, at iteration 20" in trainer("status", "local").out
    record_evaluation(store, Evaluation(method="lbr", digest="bb", iterations=40, exploitability_mbb=30, ci95_mbb=5))
    assert trainer("download", "local", "-o", "copy").status == 0
    assert read_evaluations(open_store("copy")) == read_evaluations(store)
    out, reply = trainer("status", "copy").out, json.loads(trainer("status", "copy", "--json").out)
    assert "lower bound 30.0 ± 5.0" in out
    assert "Regret:     12.50" in out
    assert "exploitability" not in out
    assert (reply["evaluation"]["exploitability_mbb"], reply["evaluation"]["lower_bound_mbb"]) == (None, 30)


@pytest.mark.parametrize(("quota", "instance", "number"), [(5, "c7i.large", 2), (32, "c7i.xlarge", 8)])
def test_the_workers_together_keep_within_the_quota(quota, instance, number):
    needs = EvaluationNeeds(cpu_seconds=1e6, shared_bytes=GIB, bytes_per_thread=1)
    workers = plan_workers(needs, "c7i", 256, quota, lambda each: each.vcpus <= quota)
    assert (workers.instance.name, workers.number) == (instance, number)
