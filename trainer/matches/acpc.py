"""A player's side of the ACPC protocol, version 2.0.0."""

import re
import socket
import time
from collections.abc import Iterator
from typing import NamedTuple

from trainer.errors import InputError
from trainer.matches.acpc_game import DealersGame
from trainer.matches.remote import Decide, FinishedHand, TableError, View, quoted, read_view, reason_of
from trainer.poker.betting.rules import Kind
from trainer.poker.notation.history import is_spelt_as, replay
from trainer.poker.notation.phh_writer import chips_won

_LONGEST_LINE = 4096  # the dealer's own limit
_MOST_IDLE_LINES = 10_000
_MOST_DIGITS = 10  # the dealer counts hands and chips in 32 bits
_LONG_AMOUNT = re.compile(rf"[0-9]{{{_MOST_DIGITS + 1}}}")
_CARDS = r"(?:[2-9TJQKA][cdhs])*"
_STATE = re.compile(rf"MATCHSTATE:([01]):([0-9]+):([fcr0-9/]*):({_CARDS})\|({_CARDS})((?:/{_CARDS})*)")


class _State(NamedTuple):
    line: str
    number: int  # of the hand
    view: View


def play_dealer(host: str, port: int, table: DealersGame, decide: Decide, timeout: float) -> Iterator[FinishedHand]:
    """Each hand as it ends. The dealer ends the match by closing the connection between two hands."""
    try:
        connection = socket.create_connection((host, port), timeout)
    except (OSError, UnicodeError) as error:
        raise TableError(
            f"cannot connect to {host}:{port} ({reason_of(error)})", "start the dealer, and give a port that it prints"
        ) from None
    try:
        with connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            yield from _play(connection, table, decide, timeout)
    except TimeoutError:
        raise TableError(
            f"the dealer said nothing for {timeout:g} s", "check that the other player is there, or raise `timeout=`"
        ) from None
    except OSError as error:
        raise TableError(f"the connection to the dealer was lost ({reason_of(error)})", "see its log") from None


def _play(connection: socket.socket, table: DealersGame, decide: Decide, timeout: float) -> Iterator[FinishedHand]:
    """Only a new state shows that the match goes on. Comments, repeats and parts of a line do not."""
    connection.sendall(b"VERSION:2.0.0\r\n")
    lines, last = _Lines(connection, timeout), None
    while (line := lines.next()) is not None:
        if not line or line[0] in "#;":
            continue
        state = _read_state(line, table)
        if not _is_news(state, last):
            continue
        last, view = state, state.view
        if view.our_turn:
            connection.sendall(f"{line}:{decide(view)}\r\n".encode())
        elif view.state.finished:
            yield FinishedHand(view, chips_won(view.state, view.holes, view.board) * (-1 if view.seat else 1))
        lines.restart_clock()
    if last is None or not last.view.state.finished:
        when = "before the first hand" if last is None else "in the middle of a hand"
        raise TableError(f"the dealer closed the connection {when}", "see its log")


class _Lines:
    def __init__(self, connection: socket.socket, timeout: float) -> None:
        self._connection, self._timeout, self._unread = connection, timeout, b""
        self.restart_clock()

    def restart_clock(self) -> None:
        self._deadline, self._count = time.monotonic() + self._timeout, 0

    def next(self) -> str | None:
        """None once the dealer has closed the connection."""
        while (end := self._unread.find(b"\n", 0, _LONGEST_LINE)) < 0:
            if len(self._unread) >= _LONGEST_LINE:
                raise TableError(f"the dealer sent a line of over {_LONGEST_LINE:,} characters", "check the port")
            if not (received := self._receive()):
                if self._unread:
                    raise TableError("the dealer closed the connection in the middle of a line", "see its log")
                return None
            self._unread += received
        line, self._unread, self._count = self._unread[:end], self._unread[end + 1 :], self._count + 1
        if self._count > _MOST_IDLE_LINES:
            raise TableError(f"the dealer sent {_MOST_IDLE_LINES:,} lines with no new state", "check the port")
        return line.decode("ascii", errors="replace").strip()

    def _receive(self) -> bytes:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._connection.settimeout(left)
        received = self._connection.recv(_LONGEST_LINE)
        self._connection.settimeout(self._timeout)  # for our answer
        return received


def _is_news(state: _State, last: _State | None) -> bool:
    """False for a repeat. A state that cannot follow the last one is refused."""
    if last is None or (state.number > last.number and last.view.state.finished):
        return True
    now, before = state.view, last.view
    is_same_deal = (state.number, now.seat, now.holes[now.seat]) == (last.number, before.seat, before.holes[now.seat])
    if not is_same_deal or all(each.history != before.state.history for each in now.states):
        raise TableError(
            f"the dealer sent {quoted(state.line)}, which does not go on from {quoted(last.line)}", "see its log"
        )
    return now.state.history != before.state.history


def _read_state(line: str, table: DealersGame) -> _State:
    if not (state := _STATE.fullmatch(line)):
        raise TableError(f"the dealer sent {quoted(line)}, which is no state of a heads-up match", "check the port")
    if len(state[2]) > _MOST_DIGITS or _LONG_AMOUNT.search(state[3]):
        raise TableError(f"the dealer sent {quoted(line)}, with a number of over {_MOST_DIGITS} digits", "see its log")
    position, betting = int(state[1]), state[3]
    *holes, board = (cards.translate(table.card_names) for cards in state.group(4, 5, 6))
    try:
        view = read_view(
            replay(table.game, betting), position ^ table.first_seat, holes[position], holes[1 - position], board
        )
        unseen = view.state.kind == Kind.SHOWDOWN and not (all(view.holes) and all(view.board[1:]))
        if unseen or not is_spelt_as(view.state, betting):
            raise InputError("its streets or its showdown are not ours")
    except InputError as error:
        raise TableError(
            f"the dealer sent {quoted(line)}, which does not fit the game ({error.cause})",
            "give the dealer's definition with `game=`",
        ) from None
    return _State(line, int(state[2]), view)
