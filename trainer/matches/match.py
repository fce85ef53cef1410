"""A match: who plays, and by which of three methods."""

import json
import math
from collections.abc import Iterable, Sequence

from trainer.blueprint.strategy import Strategy
from trainer.bot.settings import SearchSettings
from trainer.errors import InputError
from trainer.evaluation.estimate import WinRate, note_few_hands
from trainer.evaluation.players import TRICKSTERS
from trainer.evaluation.search.sampling import FEWEST_SAMPLES
from trainer.jobs.context import current
from trainer.jobs.resumable import Resumable
from trainer.matches import compiled
from trainer.matches.by_hand import play_by_hand
from trainer.matches.results import MatchResult, TricksResult
from trainer.matches.scored import scored_match
from trainer.matches.sides import Given, Side, load_side
from trainer.poker.notation.phh_writer import PhhWriter

TRICKS = "tricks"
_HANDS, _HANDS_OF_A_FUNCTION, _SEARCHED_HANDS = 1_000_000, 10_000, 60
_FIGURES = 3 + 2 * len(compiled.Counts._fields)  # of one finished match
_FEWEST_FOR_AN_INTERVAL = 2000  # a few large pots make up much of the variance
_FEWEST_SCORED = 2 * FEWEST_SAMPLES  # scoring whole ranges leaves out most of that luck


class Match:
    """One player against one opponent, or against each trickster. With `search`, only the player searches."""

    def __init__(self, player: Given, opponent: Given, search: SearchSettings | None, threads: int) -> None:
        self._player, self._threads = load_side(player, search, threads), threads
        self._tricks = isinstance(opponent, str) and opponent.lower() == TRICKS
        if self._tricks:
            self._opponents = [load_side(name) for name in TRICKSTERS]
        else:
            self._opponents = [
                self._player if opponent == player and not search else load_side(opponent, None, threads)
            ]
        if not any(isinstance(side.source, Strategy) for side in (self._player, *self._opponents)):
            kinds = "functions and built-in players" if callable(player) or callable(opponent) else "built-in players"
            raise InputError(f"{kinds} have no game of their own", "give a run for at least one side")
        self.game = compiled.shared_game(self._player.entrant, self._opponents[0].entrant)
        if search and not self._player.searches:
            raise InputError(f"only the first player searches, and {self._player.name} cannot", "put the run first")
        self.player_name = self._player.name
        # [player, opponent] whether it is a run that plays its blueprint, where its bot would search
        self.blueprints = [
            isinstance(side.source, Strategy) and not side.searches and self.game.streets > 1
            for side in (self._player, self._opponents[0])
        ]

    def identity(self, hands: int | None, seed: int) -> str | None:
        """All that decides the hands. None with a function, which may play differently next time."""
        sides = self._player, *self._opponents
        if any(side.source is None for side in sides):
            return None
        return json.dumps([[side.identity for side in sides], hands or self._default_hands, seed])

    def play(self, hands: int | None, seed: int, writer: PhhWriter | None = None) -> MatchResult | TricksResult:
        """`hands` are played against each opponent."""
        hands = hands or self._default_hands
        if self._tricks:
            figures = self._against_tricksters(hands, seed, writer)
        else:
            figures = self._against(self._opponents[0], hands, seed, writer)
        scored, search = self._scores_ranges(writer is not None), self._player.searches
        results = [
            _result(figures[at : at + _FIGURES], seed, search, scored) for at in range(0, len(figures), _FIGURES)
        ]
        note_few_hands(results[0].hands, _fewest_hands(scored))
        if not self._tricks:
            return results[0]
        beats_all = all(each.mbb_per_hand > each.ci95_mbb for each in results)
        return TricksResult(opponents=dict(zip(TRICKSTERS, results, strict=True)), beats_all=beats_all, seed=seed)

    def _against_tricksters(self, hands: int, seed: int, writer: PhhWriter | None) -> Sequence[float]:
        with Resumable(
            [TRICKS, *TRICKSTERS, self._player.identity, hands, seed]
            if self._player.source is not None and not writer
            else None
        ) as tally:
            for number, (name, side) in tally.remaining(enumerate(zip(TRICKSTERS, self._opponents, strict=True), 1)):
                with current().nested(heading=f"{name}, {number} of {len(TRICKSTERS)}: "):
                    tally.figures += self._against(side, hands, seed, writer)
        return tally.figures

    def _scores_ranges(self, saves_hands: bool) -> bool:
        """Whether the bot's hands are scored over whole ranges. That plays no real hand, and cannot ask a function."""
        return self._player.searches and not saves_hands and self._opponents[0].source is not None

    @property
    def _default_hands(self) -> int:
        sides = self._player, self._opponents[0]
        if any(side.searches for side in sides):
            return _SEARCHED_HANDS
        return _HANDS_OF_A_FUNCTION if any(side.source is None for side in sides) else _HANDS

    def _against(self, opponent: Side, hands: int, seed: int, writer: PhhWriter | None) -> Sequence[float]:
        """The estimate, and then each side's counts."""
        player, sides = self._player, (self._player, opponent)

        def seen(so_far: WinRate, newest: Iterable[compiled.PlayedHand] = ()) -> None:
            if writer:
                for hand, holes, board, seat in newest:
                    writer.write(hand, holes, board, (sides[seat].name, sides[1 - seat].name))
            if math.isfinite(so_far.ci95_mbb):
                text = f"{so_far.mbb:+,.1f} ± {so_far.ci95_mbb:,.1f} mbb/hand against {opponent.name}"
                current().progress(text, min(so_far.hands / hands, 1))

        functions = any(side.source is None for side in sides)
        if self._scores_ranges(writer is not None):
            result = scored_match(sides, hands, seed=seed, watch=seen)
        elif functions or player.searches or opponent.searches:
            resume = not (functions or writer)
            result = play_by_hand(self.game, sides, hands, seed=seed, resume=resume, watch=seen)
        else:
            identity = None if writer else [side.identity for side in sides]
            result = compiled.play_match(
                player.entrant, opponent.entrant, hands, seed=seed, threads=self._threads, identity=identity, watch=seen
            )
        return (*result.estimate, *result.counts[0], *result.counts[1])


def _result(figures: Sequence[float], seed: int, search: bool, scored: bool) -> MatchResult:
    mbb, ci95_mbb, hands, *counts = figures
    half = len(counts) // 2
    decisions, translated, untrained = ((int(counts[at]), int(counts[half + at])) for at in range(half))
    return MatchResult(
        mbb_per_hand=float(mbb),
        ci95_mbb=float(ci95_mbb),
        hands=int(hands),
        seed=seed,
        search=search,
        decisions=decisions,
        translated_bets=translated,
        untrained_spots=untrained,
        scored_over_ranges=scored,
        has_few_hands=hands < _fewest_hands(scored),
    )


def _fewest_hands(scored: bool) -> int:
    return _FEWEST_SCORED if scored else _FEWEST_FOR_AN_INTERVAL
