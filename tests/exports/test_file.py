import pickle
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import trainer
from tests.exports.helpers import EIGHT_BUCKETS, SMALL, save_run
from tests.games import KUHN, LEDUC, LOSSLESS, PUSH_FOLD, SMALL_NO_LIMIT, config_of
from tests.processes import cache_with_only_compiled_code, error_line, files_under
from trainer.blueprint.abstraction.buckets import NO_BUCKET, bucket_counts
from trainer.blueprint.strategy import quantising
from trainer.blueprint.strategy.file import StrategyDescription, write_strategy
from trainer.blueprint.strategy.loading import load_trained
from trainer.poker.betting.tree import tree_size
from trainer.storage import blocks, open_store
from trainer.storage.arrays import ArrayFile, Streamed, write_arrays


def every_row(trained):
    """The slots of each decision, as [bucket, action], found by walking the tree as the solver does."""
    tree, counts = trained.profile.tree, bucket_counts(trained.config.game, trained.config.abstraction)
    waiting = [(0, 0)]
    while waiting:
        number, block = waiting.pop()
        node = tree[number]
        if actions := int(node["actions"]):
            block = (block & int(node["keep_block"])) + int(node["jump"])
            yield block + node["row"] + node["stride"] * np.arange(counts[node["street"]])[:, None] + np.arange(actions)
            waiting += [(int(node["first_child"]) + action, block) for action in range(actions)]


@pytest.mark.parametrize(
    ("game", "abstraction"),
    [
        (KUHN, None),
        (LEDUC, None),
        (PUSH_FOLD, None),
        (SMALL_NO_LIMIT, LOSSLESS),
        (SMALL, EIGHT_BUCKETS),
        (SMALL | {"history": "full", "bet_sizes": [0.5, 1.0]}, EIGHT_BUCKETS),
    ],
)
def test_the_file_alone_gives_every_row_of_the_run(game, abstraction, command, tmp_path, monkeypatch):
    monkeypatch.setattr(quantising, "_PIECE_SLOTS", 50)  # so that rounds and blocks end inside one another
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1 << 14)
    cache = cache_with_only_compiled_code(tmp_path / "cache")
    monkeypatch.setenv("TRAINER_CACHE_DIR", str(cache))
    run = load_trained(str(save_run(tmp_path / "run", game, abstraction)))
    assert command("export", "./run", "--format", "strategy").status == 0
    shutil.rmtree(tmp_path / "run")
    shutil.rmtree(cache / "buckets", ignore_errors=True)

    file = load_trained("run.strategy")
    assert [path.name for path in cache.iterdir()] == ["compiled"]
    assert (file.config.game, file.iterations, file.store) == (run.config.game, 60, None)
    assert np.array_equal(file.profile.buckets.table, run.profile.buckets.table)
    assert np.array_equal(file.profile.buckets.first_bucket, run.profile.buckets.first_bucket)
    for slots in every_row(run):
        weights, shares = run.profile.weights[slots].astype(float), file.profile.weights[slots]
        totals = weights.sum(axis=1, keepdims=True)
        assert np.array_equal(shares.sum(axis=1, keepdims=True), 255 * (totals > 0))
        assert np.abs(shares / 255 - weights / np.where(totals, totals, 1)).max() <= 1 / 255
        assert not shares[weights == 0].any()
    assert b"private/place" not in Path("run.strategy").read_bytes()


def test_a_huge_lossless_round_is_written_in_little_memory(tmp_path):
    config = config_of({"preset": "flop_holdem"}, LOSSLESS)
    slots = tree_size(config.game, bucket_counts(config.game, config.abstraction)).slots
    ones = np.ones(1 << 20, np.float32)
    pieces = (ones[: slots - start] for start in range(0, slots, len(ones)))
    description = StrategyDescription(config=config, iterations=1, bucket_digests=["", ""])
    tracemalloc.start()
    try:
        write_strategy(open_store(tmp_path), "file", description, None, pieces)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 150e6 < 4 * slots / 2


@pytest.mark.parametrize("length", [9, 11])
def test_a_stream_of_the_wrong_length_writes_nothing(length, tmp_path):
    arrays = {"a": Streamed(np.dtype("u1"), length, [np.zeros(5, np.uint8)] * 2)}
    with pytest.raises(ValueError, match="The pieces"):
        write_arrays(open_store(tmp_path), "file", kind="test", version=1, meta={}, arrays=arrays)
    assert not list(tmp_path.iterdir())


def test_commands_take_the_file_whatever_its_name(small_run, small_file, command):
    shutil.copy(small_file, "named.ckpt")
    spot = ["--hole", "AsKd", "--board", "QhJcTd", "--history", "r6c/", "--json"]
    expected = command("query", small_run, *spot).json
    assert command("query", "named.ckpt", *spot).json == pytest.approx(expected, abs=0.004)
    assert command("match", small_file, "always-fold", "--hands", 100, "--json").json["mbb_per_hand"] > 0
    assert command("export", small_file, "-o", "again").status == 0
    assert Path("again").read_bytes() == small_file.read_bytes()
    assert "not a file" in error_line(command("evaluate", small_file, "--submit"))


def test_a_file_is_evaluated_without_a_run_to_keep_the_result(command, tmp_path):
    command("export", save_run(tmp_path / "run", LEDUC), "-o", "leduc")
    expected = command("evaluate", "./run", "--json").json["exploitability_mbb"]
    before = files_under(tmp_path)
    assert command("evaluate", "leduc", "--json").json["exploitability_mbb"] == pytest.approx(expected, rel=0.02)
    assert "give the run" in error_line(command("evaluate", "leduc", "--worker", "0/2"))
    assert files_under(tmp_path) == before


def test_s3_serves_as_source_and_target(small_file, command, s3_url):
    run = save_run(f"{s3_url}/run", KUHN)
    assert command("export", run, "-o", f"{s3_url}/kuhn").status == 0
    expected = trainer.load_strategy(run).policy("Kc")
    assert trainer.load_strategy(f"{s3_url}/kuhn").policy("Kc") == pytest.approx(expected, abs=0.004)
    assert "own files" in error_line(command("export", small_file, "-o", f"{run}/run.json"))


def test_a_damaged_checkpoint_gives_way_to_the_one_before(command, tmp_path):
    save_run(tmp_path / "run", KUHN, iterations=10)
    newest = max((save_run(tmp_path / "run", KUHN, iterations=20) / "checkpoints").iterdir())
    content = bytearray(newest.read_bytes())
    content[30] ^= 1
    newest.write_bytes(content)
    assert "after 10 iterations" in command("export", "./run", "-o", "file").stderr
    before = files_under(tmp_path)
    assert "damaged" in error_line(command("export", newest, "-o", "file", "--force"))
    assert files_under(tmp_path) == before


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda whole: whole[:4], "cut short"),
        (lambda whole: whole[: len(whole) // 2], "end is missing"),
        (lambda whole: whole[:-1], "is damaged"),
        (lambda whole: whole[:99] + bytes([whole[99] ^ 1]) + whole[100:], "checksum"),
        (lambda _: b"", "not a strategy file"),
        (lambda _: pickle.dumps(Trap()), "not a strategy file"),
    ],
)
def test_broken_and_foreign_files_are_refused(spoil, message, small_file, command):
    Path("file").write_bytes(spoil(small_file.read_bytes()))
    assert message in error_line(command("query", "file", "--hole", "AsKd", "--no-search"))
    assert not Path("unpickled").exists()


def _set_bucket(blocked, value):
    def change(file):
        table = file["arrays"]["buckets-3"]
        table[-1, np.argmax((table[-1] == NO_BUCKET) == blocked)] = value

    return change


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda file: file.update(version=2), "upgrade the trainer"),
        (lambda file: file.update(kind="buckets"), "not a 'strategy' file"),
        (lambda file: file["meta"].pop("config"), "is damaged"),
        (lambda file: file["meta"]["config"]["game"].update(stack_depth=50), "arrays do not fit"),
        (lambda file: file["meta"]["bucket_digests"].pop(), "arrays do not fit"),
        (lambda file: file["meta"]["bucket_digests"].reverse(), "numbers its hands in another way"),
        (lambda file: file["arrays"].pop("buckets-2"), "arrays do not fit"),
        (lambda file: file["arrays"].update(probabilities=file["arrays"]["probabilities"][1:]), "arrays do not fit"),
        (lambda file: file["arrays"].update(probabilities=file["arrays"]["probabilities"] * 1.0), "arrays do not fit"),
        (lambda file: file["arrays"]["probabilities"].put(0, file["arrays"]["probabilities"][0] ^ 1), "do not add up"),
        (_set_bucket(False, 8), "buckets do not fit"),
        (_set_bucket(False, NO_BUCKET), "buckets do not fit"),
        (_set_bucket(True, 0), "buckets do not fit"),
    ],
)
def test_intact_files_that_cannot_be_played_are_refused(change, message, small_file, command, tmp_path):
    good = ArrayFile(open_store(small_file.parent), small_file.name, kind="strategy", newest_version=1)
    file = {"kind": "strategy", "version": 1, "meta": good.meta, "arrays": {key: good.read(key) for key in good.shapes}}
    change(file)
    write_arrays(open_store(tmp_path), "file", **file)
    assert message in error_line(command("query", "file", "--hole", "AsKd", "--no-search"))


@pytest.mark.parametrize("form", ["strategy", "ranges"])
def test_no_run_and_no_source_is_overwritten(form, small_run, small_file, command, tmp_path):
    Path("link").symlink_to(small_run / "run.json")
    before = files_under(small_run.parent)
    for output in (small_run / "run.json", *small_run.glob("checkpoints/*"), small_run / "buckets/new", "link"):
        assert "own files" in error_line(command("export", small_file, "--format", form, "-o", output))
    assert "being read" in error_line(command("export", small_file, "--format", form, "-o", small_file))
    for output in (tmp_path, "new/"):
        assert "not a regular file" in error_line(command("export", small_file, "--format", form, "-o", output))
    assert files_under(small_run.parent) == before


@pytest.mark.parametrize("form", ["strategy", "ranges", "jsonl"])
def test_only_the_same_export_replaces_a_file(form, command, tmp_path):
    def export(*options):
        return command("export", "./run", "--format", form, *["-o", file] * (form != "strategy"), *options)

    file = Path("run.strategy")
    save_run(tmp_path / "run", KUHN, iterations=10)
    file.write_text("mine")
    assert "with --force" in error_line(export())
    assert "no run at" in error_line(command("export", "./absent", "--format", form, "-o", file))
    assert file.read_text() == "mine"
    options = ["--history", "r"] * (form == "ranges") + ["--seat", 0] * (form == "ranges")
    assert (export("--force", *options).status, export(*options).status) == (0, 0)
    earlier = file.read_bytes()
    save_run(tmp_path / "run", KUHN, iterations=20)
    assert "with --force" in error_line(export(*options))
    assert file.read_bytes() == earlier
