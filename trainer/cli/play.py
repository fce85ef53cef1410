"""`trainer play`."""

import random
import sys
from concurrent.futures import wait
from typing import TYPE_CHECKING, Annotated

import typer

from trainer.cli.options import (
    Force,
    NewPhh,
    SearchBets,
    SearchIterations,
    SearchUnlessTold,
    Seconds,
    Threads,
    TrainedRun,
    bots_settings,
    count_from,
)
from trainer.cli.output import inert, is_interactive
from trainer.errors import InputError
from trainer.threads import abandonable, in_background

if TYPE_CHECKING:
    from trainer.matches.hand_log import HandFile
    from trainer.matches.human import Table

_THINKING = "Bot is thinking..."
_SECONDS_UNNOTICED = 0.15


def play(
    run: TrainedRun,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**63 - 1, metavar="S", help="Decides the cards. By default a fresh one.")
    ] = None,
    hands: Annotated[
        int | None, typer.Option(parser=count_from(1, 2**63 - 1), metavar="N", help="Stop after this many hands.")
    ] = None,
    phh: NewPhh = None,
    force: Force = False,
    search: SearchUnlessTold = None,
    search_iterations: SearchIterations = None,
    search_bets: SearchBets = "",
    seconds: Seconds = None,
    threads: Threads = None,
) -> None:
    """Play against a run, heads-up in the terminal."""
    from trainer.api.interactive import open_table
    from trainer.cli import play_text
    from trainer.matches.hand_log import HandFile

    settings = bots_settings(search, search_iterations, search_bets)
    dealing = random.randrange(10**9) if seed is None else seed
    table = abandonable(lambda: open_table(run, dealing, settings, threads, seconds))
    with HandFile(table.game, phh, [run], force) as file:
        print(play_text.welcome(table, inert(run), dealing))
        try:
            while table.hands_played != hands:
                _play_hand(table, file, run)
        except (EOFError, KeyboardInterrupt):
            print("\nThe unfinished hand does not count." if not table.state.finished else "")
        print(f"\nFinal score: {play_text.score(table)}")
    if file.name:
        print(f"The hands are in {inert(file.name)}")


def _play_hand(table: "Table", file: "HandFile", run: str) -> None:
    from trainer.cli import play_text

    table.deal()
    print(play_text.opening(table))
    while not table.state.finished:
        action = _ask(table) if table.persons_turn else _think(table)
        line, shown = play_text.move(table, action), len(table.shown_board)
        table.play(action)
        if table.state.finished:
            file.save(table.state, table.holes, table.board, (run, "you") if table.seat else ("you", run))
        print(line)
        if len(table.shown_board) > shown:
            print(play_text.street(table))
    print(play_text.result(table))


def _think(table: "Table") -> str:
    """On another thread, so that Ctrl-C need not wait for a search."""
    action = in_background(table.strategys_action)
    if sys.stdout.isatty() and wait([action], _SECONDS_UNNOTICED).not_done:
        print(_THINKING, end="", flush=True)
        try:
            wait([action])
        finally:
            print("\r" + " " * len(_THINKING), end="\r", flush=True)
    return action.result()


def _ask(table: "Table") -> str:
    from trainer.cli import play_text
    from trainer.poker.notation.typed_moves import read_move

    print(play_text.situation(table))
    while True:
        print(play_text.prompt(table), end="", flush=True)
        line = sys.stdin.buffer.readline() if sys.stdin else b""
        text = line.decode(errors="replace").strip()
        if line and not is_interactive():
            print(inert(text))
        if not line or text.lower() in ("q", "quit", "exit"):
            raise EOFError
        if text.lower() in ("?", "h", "help"):
            print(play_text.HELP)
            continue
        try:
            return read_move(table.state, table.earlier_stake, text)
        except InputError as error:
            print(f"  {str(error)[0].upper()}{str(error)[1:]}.")
