import random

import numpy as np
import pytest

import trainer
from tests.bot.helpers import alone, blueprint, bot
from tests.formats.test_version_1 import FOLDER
from trainer.api.arguments import search_settings
from trainer.bot import solves
from trainer.bot.trees import search_tree
from trainer.bot.turn_values import turn_values
from trainer.config import Game
from trainer.errors import InputError
from trainer.poker.betting.offers import count_lines
from trainer.poker.betting.rules import BettingState
from trainer.poker.cards.deck import deck_of
from trainer.poker.cards.notation import card_text, parse_cards
from trainer.range_solver import quick
from trainer.range_solver.lookup import BoardReader

CHECKED_DOWN = "r6r18r54c/cc/cc/"  # a small tree


def wild_questions(game, seed, hands):
    """Every decision of some hands with any legal bets, most of them small."""
    dice, questions = random.Random(seed), []
    for _ in range(hands):
        cards = list(map(card_text, dice.sample(deck_of(game).cards.tolist(), game.hole_cards + sum(game.board_cards))))
        state, hole, board = BettingState.start(game), "".join(cards[: game.hole_cards]), cards[game.hole_cards :]
        while not state.finished:
            questions.append((hole, "".join(board[: sum(game.board_cards[: state.street + 1])]), state))
            raises = state.raise_range[: dice.choice([1, 4, 1000])]
            state = state.after(f"r{dice.choice(raises)}" if raises and dice.random() < 0.4 else "c")
    return questions


@pytest.mark.parametrize("name", ["flushes", "two streets", "leduc", "kuhn", "push or fold", "many runouts"])
def test_any_legal_betting_gets_a_legal_answer(name):
    player = bot(name, iterations=4)
    for hole, board, state in wild_questions(blueprint(name).config.game, 1, 15):
        policy = player.policy(hole, board, state.history)
        assert sum(policy.values()) == pytest.approx(1)
        assert all(state.after(action) for action in policy)
        assert player.act(hole, board, state.history, seed=1) in policy


def test_answers_do_not_depend_on_threads_order_or_memory(monkeypatch):
    questions = [(board, state.history) for _, board, state in wild_questions(blueprint("flushes").config.game, 2, 3)]
    first = bot("flushes", iterations=10)
    expected = [first.policies(*question) for question in questions]
    monkeypatch.setattr(solves, "_CACHE_BYTES", 1)
    second = bot("flushes", iterations=10, threads=3)
    for question, (actions, strategy) in reversed(list(zip(questions, expected, strict=True))):
        assert second.policies(*question)[0] == actions
        np.testing.assert_array_equal(second.policies(*question)[1], strategy)


def test_the_names_of_the_suits_do_not_matter():
    player, permuted = bot("flushes"), str.maketrans("cdh", "hcd")
    for history in ("cc/cc/cc/", "cc/cc/cc/r7"):
        hole, board = "AcTd", "KcQc9dJh9c"
        assert player.policy(hole, board, history) == player.policy(
            hole.translate(permuted), board.translate(permuted), history
        )


def test_it_searches_from_the_flop_with_the_real_pot():
    player = bot("flushes")
    assert player.policy("AcTd") == alone("flushes").policy("AcTd")
    assert len(np.unique(player.policies("KcQc9d", "r5c/c")[1], axis=0)) > 20  # the blueprint has two buckets
    for board, history in (("KcQc9d", "r5c/"), ("KcQc9dJh", "r5c/cc/")):
        assert list(player.policy("AcTd", board, history)) == ["c", "r10", "r15", "r24"]
        assert list(bot("flushes", bets=(0.3,)).policy("AcTd", board, history)) == ["c", "r8", "r10", "r15", "r24"]


def test_taking_out_the_luck_of_few_rivers_brings_a_turns_values_nearer(monkeypatch):
    def values(rivers, corrected):
        monkeypatch.setattr(quick, "_MOST_RIVERS", rivers)
        player = bot("flushes")
        line, found = player._line(player._game, "cc/cc/"), []
        solve, (_, flop), _ = player._solve(line[2], (0, sum(parse_cards("KcQc9d"))), 0)
        for turn in player._deck.cards[player._deck.cards & flop == 0].tolist():
            reader = BoardReader(solve.result, dealt := (0, flop, turn))
            reach, node = reader.reach(line), solve.result.layout.streets[1].decisions["cc/cc/"]
            each = turn_values(solve.result, dealt, line[-1], reach, 0) if corrected else reader.values(node, reach)[0]
            found.append(each * (reach[0] > 0) / reach[1].sum())
        return np.array(found)

    whole = values(16, corrected=False)
    np.testing.assert_array_equal(values(16, corrected=True), whole)
    assert np.std(values(3, corrected=True) - whole) < 0.8 * np.std(values(3, corrected=False) - whole)


def test_reach_follows_the_search():
    player, board = bot("flushes"), "KcQc9dJh"
    actions, strategy = player.policies(board, "cc/cc/")
    before = player.reach(board, "cc/cc/")
    np.testing.assert_allclose(player.reach(board, "cc/cc/r4", seat=1), before * strategy[:, actions.index("r4")])


@pytest.mark.parametrize(("hole", "board"), [("7d2c", "AhKdQsJcTs"), ("Ad3c", "KhQdJsTc4h"), ("AdQc", "9s9h9d9c2d")])
def test_it_never_folds_a_hand_that_cannot_lose(hole, board):
    player = bot("hold'em", iterations=10, threads=2)
    for bet in ("r200", "r150"):
        assert player.policy(hole, board, CHECKED_DOWN + bet)["f"] == 0


@pytest.mark.long
def test_the_blocker_counts():
    board, line = "Kh8h3h2c7d", "r6c/cr18c/cc/"
    actions, strategy = bot("hold'em", 80, threads=2).policies(board, line + "r54")
    calls = dict(zip(bot("hold'em").hands, strategy[:, actions.index("c")], strict=True))
    assert abs(calls["AhQc"] - calls["AsQc"]) > 0.01
    # One heart makes no flush, so these differ only in what they block.
    assert max(abs(calls[f"{rank}h8c"] - calls[f"{rank}s8c"]) for rank in "AQJT9") > 0.1


@pytest.mark.long
def test_a_tiny_bet_is_called():
    player, board = bot("hold'em", threads=2), "Kh8h3h2c7d"
    actions, strategy = player.policies(board, "r6r18c/cc/cc/r20")
    reach = player.reach(board, "r6r18c/cc/cc/r20")
    assert reach @ strategy[:, actions.index("f")] < 0.1 * reach.sum()


@pytest.mark.parametrize("stored", ["run", "run.strategy"])
def test_stored_runs_and_strategy_files_can_search(stored):
    searching, alone = trainer.load_bot(FOLDER / stored, search_iterations=10), trainer.load_strategy(FOLDER / stored)
    _, board, state = next(each for each in wild_questions(alone._game, 3, 20) if each[2].street == 2)
    strategies = [player.policies(board, state.history)[1] for player in (searching, alone)]
    np.testing.assert_allclose(*(each.sum(axis=1) for each in strategies), rtol=1e-5)
    assert len(np.unique(strategies[0], axis=0)) > len(np.unique(strategies[1], axis=0))  # no buckets


@pytest.mark.parametrize(("street", "most"), [(1, 900), (2, 900)])
def test_a_large_tree_is_thinned_and_a_small_one_is_not(street, most):
    limped, deep = (BettingState.open_street(Game(stack_depth=200), street, stake) for stake in (2, 300))
    assert count_lines(limped, 10_000) > 10_000
    assert 200 < count_lines(limped, 10_000, search_tree(limped).actions) <= most
    assert count_lines(deep, 10_000, search_tree(deep).actions) == count_lines(deep, 10_000)


@pytest.mark.parametrize(("iterations", "bets"), [(0, ()), (2.5, ()), (9, [0]), (9, "0.5"), (9, [1] * 9)])
def test_bad_settings_are_refused(iterations, bets):
    with pytest.raises(InputError, match=r"the search cannot|`search_bets=`"):
        search_settings(True, iterations, bets)
