"""`trainer.match`, `trainer match … tricks`, and matches with a search or a function."""

from pathlib import Path

import pytest
from pokerkit import HandHistory

import trainer
from tests.notation.test_phh_writer import replayed
from tests.watching import Watching
from trainer.bot.settings import SearchSettings
from trainer.errors import StoppedError
from trainer.evaluation.players import TRICKSTERS
from trainer.jobs import resumable
from trainer.matches.match import Match

QUICK_SEARCH = ("--search-iterations", 2, "-t", 1)


def test_the_function_and_the_command_agree(command, files, capsys):
    result = trainer.match(files["small"], "min-raise", hands=2000, seed=3)
    assert capsys.readouterr() == ("", "")
    shown = command("match", files["small"], "min-raise", "--hands", 2000, "--seed", 3, "--json").json
    assert shown == result.to_dict()
    assert result.decisions[0] > result.translated_bets[0] > 0 == result.decisions[1]
    for loaded in (trainer.load_strategy(files["small"]), Path(files["small"])):
        assert trainer.match(loaded, "min-raise", hands=2000, seed=3) == result


def test_tricks_plays_every_trickster(command, files):
    result = trainer.match(files["small"], "tricks", hands=400)
    assert result.opponents == {name: trainer.match(files["small"], name, hands=400) for name in TRICKSTERS}
    rows = command("match", files["small"], "tricks", "--hands", 400).stdout.splitlines()[2:]
    for row, (name, each) in zip(rows, result.opponents.items(), strict=False):
        assert row.split()[:3] == [name, f"{each.mbb_per_hand:+,.1f}", f"{each.ci95_mbb:,.1f}"]
    shown = command("match", files["small"], "tricks", "--hands", 4, "--json", *QUICK_SEARCH)
    assert list(shown.json["opponents"]) == list(TRICKSTERS)
    assert shown.stderr.startswith(f"{TRICKSTERS[0]}, 1 of {len(TRICKSTERS)}: This takes")


def test_a_function_scores_as_the_built_in_that_it_imitates(files):
    compiled = trainer.match(files["small"], "always-call", hands=40_000)
    by_hand = trainer.match(lambda hole, board, history: "c", files["small"], hands=3000)
    assert (
        abs(compiled.mbb_per_hand + by_hand.mbb_per_hand) < compiled.ci95_mbb + by_hand.ci95_mbb < compiled.mbb_per_hand
    )
    assert by_hand.decisions[1] / 3000 == pytest.approx(compiled.decisions[0] / 40_000, rel=0.05)


@pytest.mark.parametrize("name", ["small", "leduc"])
def test_a_strategy_breaks_even_with_its_own_policy(files, name):
    strategy = trainer.load_strategy(files[name])
    result = trainer.match(strategy.policy, strategy, hands=199)
    assert (result.mbb_per_hand, result.ci95_mbb, result.hands) == (0, 0, 200)


@pytest.mark.parametrize(
    ("answer", "named"),
    [
        ("r3", "raise to a total from r4"),
        ("cc", "not one action"),
        ("", "not one action"),
        (None, "return an action"),
        ({"c": 0.5}, "add up to 1"),
        ({"c": float("nan")}, "add up to 1"),
        ({"c": 0.999, "r999": 0.001}, "not legal"),
    ],
)
def test_an_illegal_answer_names_the_hand(files, answer, named):
    def mine(hole, board, history):
        return answer

    with pytest.raises(trainer.InputError, match=rf"in hand 1, mine\('\w+', '', ''\) returned .*{named}"):
        trainer.match(mine, files["small"])


def test_bad_arguments_are_named(files):
    for sides, options, named in (
        ((max, "random"), {}, "give a run"),
        (("random", files["small"]), {"search": True}, "put the run first"),
        ((files["small"], "random"), {"hands": 1.5}, "`hands=` is 1.5"),
        ((files["small"], "random"), {"seed": -1}, "`seed=` is -1"),
    ):
        with pytest.raises(trainer.InputError, match=named):
            trainer.match(*sides, **options)
    with pytest.raises(TypeError, match="not int"):
        trainer.match(files["small"], 3)


def test_a_loaded_bot_scores_as_the_commands(command, files):
    bot = trainer.load_bot(files["small"], search_iterations=2, search_bets=[0.3])
    played = command("match", files["small"], "always-call", "--hands", 4, *QUICK_SEARCH, "--search-bets", 0.3)
    result = trainer.match(bot, "always-call", hands=4, threads=1)
    assert f"{result.mbb_per_hand:+,.1f} ± {result.ci95_mbb:,.1f} mbb/hand (95% interval, 4 hands over" in played.stdout
    assert played.stderr.startswith("This takes") and "may be too narrow" in played.stderr


def test_the_search_is_told_from_its_own_blueprint(command, files):
    run = files["leduc"]
    lines = command("match", run, run, "--hands", 4, *QUICK_SEARCH).stdout.splitlines()
    assert lines[0].startswith(f"{run} with search against {run}: ")
    assert [line.partition(" met ")[0] for line in lines[-2:]] == [f"{run} with search", run]


def test_searched_hands_are_saved(command, files):
    result = command("match", files["small"], "random", "--hands", 12, "--phh", "hands.phhs", *QUICK_SEARCH)
    assert result.stderr.startswith("This takes") and "(95% interval, 12 hands)" in result.stdout
    histories = list(HandHistory.loads_all(Path("hands.phhs").read_text()))
    assert [history.players.index("random") for history in histories] == [0, 1] * 6
    assert all(sum(replayed(history).payoffs) == 0 for history in histories)


@pytest.mark.parametrize("method", ["bot", "tricks"])
def test_an_interrupted_search_goes_on_to_the_same_result(files, tmp_path, monkeypatch, method):
    def stop_at_the_last(text, share):
        if share > 0.6 and text.endswith(("the bot", TRICKSTERS[-1])):
            context.stop("SIGTERM")

    monkeypatch.setattr("trainer.machine.cache_dir", lambda: tmp_path)
    monkeypatch.setattr(resumable, "_SECONDS_BETWEEN_SAVES", 0)
    opponent = "tricks" if method == "tricks" else trainer.load_bot(files["small"], search_iterations=3)
    pairing, seen = Match(files["small"], opponent, SearchSettings(2), 1), []
    with Watching(stop_at_the_last) as context, pytest.raises(StoppedError):
        pairing.play(6, 0)
    with Watching(lambda text, share: seen.append(share)):
        resumed = pairing.play(6, 0)
    assert 0 < len(seen) <= 2 and min(seen) > 0.7
    assert resumed == pairing.play(6, 0)
    assert not list(tmp_path.rglob("*.json"))
