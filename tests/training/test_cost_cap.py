import pytest

from tests.metadata_server import MetadataServer
from tests.processes import ENDLESS, attempts, train
from trainer.errors import InputError
from trainer.jobs.host import Host, priced_host
from trainer.jobs.runner import Runner
from trainer.runs.attempts import Attempt
from trainer.runs.spend import CAP_REASON, HostPrice, Tariff, cap_is_used_up, spent_usd
from trainer.storage import open_store
from trainer.units import dollars

TARIFF = Tariff(
    instance="small",
    spot=True,
    prices={"small": HostPrice(vcpus=2, on_demand=20, spot=10), "large": HostPrice(vcpus=8, on_demand=80, spot=32)},
)
PRICES = TARIFF.model_dump_json()


@pytest.mark.parametrize(
    ("items", "asks", "shares_host", "host"),
    [
        ({"instance-type": "large", "instance-life-cycle": "on-demand"}, True, False, ("large", False, 80)),
        ({"instance-type": "large", "instance-life-cycle": "spot"}, True, True, ("large", True, 8)),
        ({"instance-type": "other", "instance-life-cycle": "on-demand"}, True, False, ("small", False, 20)),
        ({"instance-type": "large"}, False, False, ("small", True, 10)),
        ({}, True, False, ("small", True, 10)),
    ],
)
def test_an_attempt_is_priced_by_the_host_that_it_got(monkeypatch, items, asks, shares_host, host):
    with MetadataServer(items) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        tariff = TARIFF.model_copy(update={"shares_host": shares_host})
        assert priced_host(tariff, ask_metadata=asks) == host


def test_a_killed_attempt_counts_one_more_heartbeat():
    killed = Attempt(usd=1, usd_per_hour=3600, beat_seconds=5)
    stopped = killed.model_copy(update={"status": "stopped", "reason": CAP_REASON, "max_cost_usd": 8})
    assert spent_usd([killed, stopped]) == 7
    assert [cap_is_used_up([killed, stopped], cap) for cap in (6, 8, 9, None)] == [True, True, False, False]


def test_the_margin_follows_the_longest_save(tmp_path, monkeypatch):
    monkeypatch.setattr(Runner, "usd", 10)
    store, host = open_store(tmp_path), Host("small", True, 3600)
    with Runner(store, Attempt(), host, max_cost_usd=100, checkpoint_bytes=10**9) as runner:
        assert runner.seconds_allowed == 100 - 10 - 22
        for seconds in (30, 5):
            runner.note_save(seconds)
            assert runner.seconds_allowed == 100 - 10 - 62
    with Runner(store, Attempt(), None, max_cost_usd=100) as runner:
        assert runner.seconds_allowed == float("inf")


def test_a_local_run_obeys_the_cap_only_when_it_has_prices(tmp_path):
    config = tmp_path / "capped.yaml"
    config.write_text("game: {preset: kuhn}\ntraining: {iterations: 5}\ncloud: {max_cost_usd: 0.001}")
    assert train(tmp_path / "run", config=config).json["status"] == "complete"
    result = train(tmp_path / "run", config=config, iterations=ENDLESS, env={"TRAINER_PRICES": PRICES})
    assert (result.status, result.json["status"], result.json["reason"]) == (0, "stopped", CAP_REASON)
    assert [each.usd > 0 for each in attempts(tmp_path / "run")] == [False, True]


@pytest.mark.parametrize("text", ["", "[]", '{"version": 1}', PRICES.replace("10.0", "0"), PRICES.replace("sm", "", 1)])
def test_bad_prices_are_refused(text):
    with pytest.raises(InputError, match="`prices=`"):
        Tariff.parse(text)


def test_small_amounts_keep_two_digits():
    assert [dollars(each) for each in (0, 0.00123, 0.05, 1234.5)] == ["$0.00", "$0.0012", "$0.05", "$1,234.50"]
