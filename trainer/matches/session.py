"""A run's session at a table on another machine: the running result, the hands' file, and how it ends."""

import math
from collections.abc import Iterator

from trainer.blueprint.strategy import Strategy
from trainer.config import Game
from trainer.jobs.context import current
from trainer.matches.hand_log import HandFile
from trainer.matches.remote import Decide, FinishedHand, RemotePlayer, Score, TableError
from trainer.result import Result


class RemoteResult(Result):
    mbb_per_hand: float | None
    ci95_mbb: float | None  # None before the second hand
    hands: int
    chips: int
    seed: int
    phh: str | None

    def describe(self) -> str:
        if not self.hands:
            return "no hand was finished"
        chips = f"{self.chips:+,} chip{'s' * (abs(self.chips) != 1)}"
        if self.ci95_mbb is None:
            return f"{self.mbb_per_hand:+,.1f} mbb/hand (1 hand, {chips})"
        basis = f"95% interval, {self.hands:,} hands, {chips}"
        return f"{self.mbb_per_hand:+,.1f} ± {self.ci95_mbb:,.1f} mbb/hand ({basis})"


class RemoteSession:
    """Call `sit_at`, then `play`."""

    def __init__(self, strategy: Strategy, names: tuple[str, str], seed: int, seconds: float | None) -> None:
        self.names, self.game, self._seed, self._score = names, strategy._game, seed, Score()
        self._strategy, self._seconds = strategy, seconds
        self._phh: str | None = None

    def sit_at(self, table: Game) -> Decide:
        self.table = table
        return RemotePlayer(self._strategy, table, self._seed, self._seconds).decide

    def play(self, hands: Iterator[FinishedHand], file: HandFile) -> None:
        """`hands` must not connect until the first is asked for."""
        self._strategy._warm_up()  # so that the compiler does not run on the dealer's clock
        try:
            for view, won in hands:
                with current().saving_on_stop():  # so that the file and the score agree
                    current().check()
                    names = self.names[::-1] if view.seat else self.names
                    file.save(view.state, view.holes, view.board, names, -won if view.seat else won)
                    self._score, self._phh = self._score.after(won), file.name
                current().progress(self.result().describe())
        except TableError as error:
            if not self._score.hands:
                raise
            saved = f", saved in {file.name}" if file.name else ""
            raise error.with_remedy(f"{error.remedy}. The result so far is {self.result().describe()}{saved}") from None

    def result(self) -> RemoteResult:
        """Of the hands so far."""
        hands, chips, _ = self._score
        mbb, ci95_mbb, _ = self._score.estimate(self.table) if hands else (None, math.inf, 0)
        interval = ci95_mbb if ci95_mbb < math.inf else None
        return RemoteResult(
            mbb_per_hand=mbb, ci95_mbb=interval, hands=hands, chips=chips, seed=self._seed, phh=self._phh
        )
