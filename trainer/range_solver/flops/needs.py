"""The memory, disk and time that many flops take, estimated from a few of them, since laying out a flop is slow."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trainer.poker.cards.notation import parse_cards
from trainer.poker.cards.symmetry import symmetries_of
from trainer.range_solver.flops.spot import FlopSpot
from trainer.range_solver.layout import Layout
from trainer.range_solver.locks import locate_locks
from trainer.range_solver.sizing import memory_bytes, require_memory, solution_bytes, table_bytes
from trainer.range_solver.subgame import Settings

# From the turns in docs/methods.md: one core's time to the usual target, for each entry of a table.
_SECONDS_AN_ENTRY, _USUAL_TARGET_PERCENT, _USUAL_ITERATIONS = 230e-9, 0.5, 130
_CONVERGENCE = 0.6  # iterations grow as the target falls, to about this power
_MEMORY_MARGIN = 1.05  # another flop of the same kind may pad its hands differently


class FlopNeeds(NamedTuple):
    layouts: list[Layout]  # the largest of each kind
    settings: Settings
    cpu_seconds: dict[str, float]  # by flop, an estimate
    disk_bytes: int  # before compression
    flop_street_bytes: int  # the same, with saved_streets: 1

    def memory_bytes(self, threads: int) -> int:
        return int(_MEMORY_MARGIN * max(memory_bytes(layout, self.settings, threads) for layout in self.layouts))

    @property
    def checkpoint_bytes(self) -> int:
        return max((table_bytes(layout, self.settings) for layout in self.layouts), default=0)

    def require_memory_here(self, threads: int) -> None:
        for layout in self.layouts:
            require_memory(layout, self.settings, threads)


def flop_needs(spot: FlopSpot, flops: Sequence[str]) -> FlopNeeds:
    """It also refuses a tree that is too large, and a lock that is off the tree."""
    kinds: dict[int, dict[str, int]] = defaultdict(dict)  # by how many symmetries a flop has: its hands in the ranges
    for flop in flops:
        cards = sum(parse_cards(flop))
        symmetries = symmetries_of(spot.deck, [cards]).bit_count() if spot.is_symmetric else 1
        kinds[symmetries][flop] = int(np.count_nonzero(spot.ranges_on(cards)))
    layouts, seconds, disk, flop_street, settings = [], dict[str, float](), 0, 0, spot.settings
    for hands in kinds.values():
        largest = max(hands, key=hands.__getitem__)
        layout = Layout(spot.on(sum(parse_cards(largest))), spot.is_symmetric)
        locate_locks(layout)
        layouts.append(layout)
        most_seconds = layout.entries_before(len(layout.streets)) * _seconds_an_entry(settings)
        seconds |= {flop: most_seconds * count / hands[largest] for flop, count in hands.items()}
        disk += len(hands) * solution_bytes(layout, settings.saved_streets)
        flop_street += len(hands) * solution_bytes(layout, 1)
    return FlopNeeds(layouts, settings, {flop: seconds[flop] for flop in flops}, disk, flop_street)


def _seconds_an_entry(settings: Settings) -> float:
    longer = settings.max_iterations / _USUAL_ITERATIONS
    if settings.target_percent:
        longer = min(longer, (_USUAL_TARGET_PERCENT / settings.target_percent) ** _CONVERGENCE)
    return _SECONDS_AN_ENTRY * longer
