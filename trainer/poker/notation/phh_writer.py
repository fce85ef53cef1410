"""Finished hands in the Poker Hand History format. PHH's `p1` is the big blind, our seat 1."""

import itertools
import json
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

import xxhash

from trainer.config import Game
from trainer.errors import InputError
from trainer.poker.betting.rules import BettingState, Kind, forced_bets
from trainer.poker.cards.evaluator import hand_value
from trainer.poker.cards.notation import card_text
from trainer.poker.notation.history import replay

_LIMIT_BETS_A_STREET = 4  # not counting the big blind
_LONGEST_READ = 1 << 20


class PhhWriter:
    """Writes hands one by one as numbered tables, the form of a `.phhs` file."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._lock = file, threading.Lock()
        self.count, self._checksum = 0, xxhash.xxh3_128()

    def write(
        self,
        state: BettingState,
        holes: Sequence[int],
        board: Sequence[int],
        names: Sequence[str],
        won: int | None = None,
    ) -> None:
        """`holes` and `names` go by seat. `board` holds each street's new cards, starting with preflop's none.

        Cards that were never seen are 0. A showdown with such cards needs `won`, seat 0's winnings.
        """
        text = hand_text(state, holes, board, names, won)
        with self._lock:
            self._file.write(table := f"[{self.count + 1}]\n{text}\n")
            self._checksum.update(table.encode())
            self.count += 1

    def sign(self, work: str) -> None:
        """Ends the file with a comment by which `is_signed` knows it."""
        self._file.write(_signature(self._checksum, work))

    def close(self) -> None:
        """Between two hands, even while another thread is writing."""
        with self._lock:
            self._file.close()


def is_signed(path: Path, work: str) -> bool:
    """Whether that work wrote the file, and nothing in it has changed since."""
    checksum, last = xxhash.xxh3_128(), b""
    with path.open("rb") as file:
        while line := file.readline(_LONGEST_READ):
            checksum.update(last)
            last = line
    return last == _signature(checksum, work).encode()


def _signature(of_hands: xxhash.xxh3_128, work: str) -> str:
    return f"# trainer match {xxhash.xxh3_128_hexdigest(of_hands.digest() + work.encode())}\n"


def check_expressible(game: Game) -> None:
    """PHH names its variants, and of ours it has only limit and no-limit Texas hold'em."""
    needed: dict[str, object] = {
        "hole_cards": 2,
        "hand_ranking": "standard",
        "board_cards": (0, 3, 1, 1),
        "first_to_act": (int(game.blinds[0] == game.blinds[1]), 1, 1, 1),
    }
    if game.limit_bets:
        needed["limit_bets"] = (game.limit_bets[0],) * 2 + (game.limit_bets[-1],) * 2
        needed["max_raises_per_street"] = tuple(
            min(cap, _LIMIT_BETS_A_STREET + forced_bets(game, street))
            for street, cap in enumerate(game.max_raises_per_street)
        )
    for key, value in needed.items():
        if getattr(game, key) != value:
            raise InputError(
                f"PHH cannot express this game: game.{key} is {json.dumps(getattr(game, key))}, where its hold'em "
                f"needs {json.dumps(value)}",
                "leave out `phh=`",
            )


def chips_won(state: BettingState, holes: Sequence[int], board: Sequence[int]) -> int:
    """By seat 0, in a finished hand."""
    if state.kind == Kind.FOLD:
        return state.stakes[1] if state.player else -state.stakes[0]
    first, second = (hand_value(hole | sum(board), state.game.is_six_plus) for hole in holes)
    return state.stakes[0] * ((first > second) - (first < second))


def hand_text(
    state: BettingState, holes: Sequence[int], board: Sequence[int], names: Sequence[str], won: int | None = None
) -> str:
    game, won = state.game, chips_won(state, holes, board) if won is None else won
    if game.limit_bets:
        variant, bets = "FT", {"small_bet": game.limit_bets[0], "big_bet": game.limit_bets[-1]}
        most = sum(bet * cap for bet, cap in zip(game.limit_bets, game.max_raises_per_street, strict=True))
        small = big = 2 * (game.ante + game.unit + most)  # enough that nobody is ever all-in
    else:
        variant, bets, small, big = "NT", {"min_bet": game.unit}, game.stack_of(0), game.stack_of(1)
    fields = {
        "variant": variant,
        "antes": [game.ante] * 2,
        "blinds_or_straddles": game.blinds,
        **bets,
        "starting_stacks": [big, small],
        "actions": _actions(state, holes, board),
        "players": [name.encode(errors="replace").decode() for name in reversed(names)],  # a path may not be UTF-8
        "finishing_stacks": [big - won, small + won],
    }
    # These values are spelt alike in JSON and TOML.
    return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())


def _actions(state: BettingState, holes: Sequence[int], board: Sequence[int]) -> list[str]:
    held = [card_text(cards) or "????" for cards in holes]
    dealt = [card_text(cards) or "??" * count for cards, count in zip(board, state.game.board_cards, strict=True)]
    actions = [f"d dh p{2 - seat} {held[seat]}" for seat in (1, 0)]
    earlier, first_to_show = state.game.ante, state.game.first_to_act[0]  # PHH counts a bet over its street
    for before, after in itertools.pairwise(replay(state.game, state.history)):
        total = max(after.stakes)
        if total > max(before.stakes):
            word, first_to_show = f"cbr {max(total, before.table_raises.start) - earlier}", before.player
        else:
            word = "f" if after.kind == Kind.FOLD else "cc"
        actions.append(f"p{2 - before.player} {word}")
        if after.street > before.street:
            actions.append(f"d db {dealt[after.street]}")
            earlier, first_to_show = total, after.player
    if state.kind == Kind.SHOWDOWN:
        actions += [f"p{2 - seat} sm {held[seat]}" for seat in (first_to_show, 1 - first_to_show)]
        actions += [f"d db {cards}" for cards in dealt[state.street + 1 :]]
    return actions
