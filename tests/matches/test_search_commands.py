"""`--search` and its settings on `query` and `play`, and `trainer.load_bot`."""

from pathlib import Path

import pytest
from pokerkit import HandHistory

import trainer
from tests.notation.test_phh_writer import replayed
from tests.processes import ROOT, error_line
from trainer.bot.bot import Bot
from trainer.bot.settings import SearchSettings

HOLE, BOARD, HISTORY = "AsKd", "QhJcTdTs", "cc/cc/"
SPOT = ("--hole", HOLE, "--board", BOARD, "--history", HISTORY, "--json")


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ([], {}),
        (["--search"], {}),
        (["--search-iterations", 2, "--search-bets", "30%"], {"search_iterations": 2, "search_bets": [0.3]}),
    ],
)
def test_a_query_gets_the_loaded_bots_answer(command, files, options, settings):
    bot, blueprint = trainer.load_bot(files["small"], threads=1, **settings), trainer.load_strategy(files["small"])
    asked = command("query", files["small"], *SPOT, "-t", 1, *options).json
    assert asked == bot.policy(HOLE, BOARD, HISTORY) != blueprint.policy(HOLE, BOARD, HISTORY)
    assert isinstance(bot, trainer.Bot) and isinstance(bot, trainer.Strategy)


def test_no_search_gives_the_blueprint(command, files):
    blueprint = trainer.load_strategy(files["small"])
    assert command("query", files["small"], *SPOT, "--no-search").json == blueprint.policy(HOLE, BOARD, HISTORY)
    assert command("query", files["small"], "--hole", HOLE, "--json").json == blueprint.policy(HOLE)
    assert "leave out" in error_line(command("query", files["small"], *SPOT, "--no-search", "--search-bets", 0.5))


def test_a_hand_that_cannot_lose_is_not_folded_to_a_shove(command, files):
    spot = "--hole", "AsAd", "--board", "AhAcKdQsTh", "--history", "cc/cc/cc/cr20", "--json"
    assert command("query", files["small"], *spot).json["f"] < 0.001


@pytest.mark.parametrize(
    "arguments",
    [
        ["query", "--board", "K", "--history", "rc/"],
        ["match", "random", "--hands", 10],
        ["match", "tricks", "--hands", 10],
        ["evaluate"],
    ],
    ids=str,
)
def test_what_shows_the_blueprint_says_so(command, files, arguments):
    last = command(arguments[0], files["leduc"], *arguments[1:]).stdout.splitlines()[-1]
    assert "blueprint" in last and "--search" in last


@pytest.mark.parametrize(("options", "searches"), [([], True), (["--no-search"], False)])
def test_play_searches_unless_told_not_to(command, files, monkeypatch, options, searches):
    searched, search = [], Bot._solve
    monkeypatch.setattr(Bot, "_solve", lambda *given: searched.append(given) or search(*given))
    assert command("play", files["leduc"], "--hands", 4, "--seed", 1, *options, typed="c\n" * 30).status == 0
    assert bool(searched) == searches


def test_a_person_plays_the_search(command, files, monkeypatch):
    searched, search = set(), Bot._solve

    def noting(bot, hand, *more):
        searched.add((hand.street, bot._search))
        return search(bot, hand, *more)

    monkeypatch.setattr(Bot, "_solve", noting)
    options = ("--search-iterations", 2, "--search-bets", 0.3, "-t", 1, "--phh", "hands.phhs")
    result = command("play", files["small"], "--hands", 12, "--seed", 1, *options, typed="c\n" * 100)
    assert (result.status, result.stderr) == (0, "")
    assert searched == {(street, SearchSettings(2, (0.3,))) for street in (1, 2, 3)}
    histories = list(HandHistory.loads_all(Path("hands.phhs").read_text()))
    assert [sum(replayed(history).payoffs) for history in histories] == [0] * 12


@pytest.mark.parametrize("arguments", [["query", *SPOT], ["play"], ["match", "random"]], ids=lambda words: words[0])
@pytest.mark.parametrize("option", [["--search-iterations", 0], ["--search-bets", "half"], ["--search-bets", "0"]])
def test_a_bad_setting_gets_one_line(command, files, tmp_path, arguments, option):
    assert option[0] in error_line(command(arguments[0], files["small"], *arguments[1:], *option))
    assert not any(tmp_path.iterdir())


def test_a_bad_setting_in_python_is_named(files):
    for settings, named in (
        ({"search_iterations": 0}, "0 iterations"),
        ({"search_bets": "0.5"}, "list of pot fractions"),
        ({"threads": 0}, "`threads=` is 0"),
    ):
        with pytest.raises(trainer.InputError, match=named):
            trainer.load_bot(files["small"], **settings)


def test_a_solution_is_not_searched(command):
    solution = ROOT / "tests" / "formats" / "v1" / "spot" / "flop.solution"
    assert command("query", solution, "--no-search", "--json").json == command("query", solution, "--json").json
    assert "is solved already" in error_line(command("query", solution, "--search"))
