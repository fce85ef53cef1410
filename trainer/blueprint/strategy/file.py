"""The strategy file: an array file that needs nothing beside it.

meta           a `StrategyDescription`
probabilities  uint8 [slot], in 255ths, laid out as the run's table is
buckets-N      uint16 [board, hand], for each street N after the first, unless the method is `none`
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import xxhash

from trainer.blueprint.abstraction.buckets import (
    Buckets,
    board_counts,
    bucket_counts,
    bucket_table_bytes,
    empty_buckets,
    hand_count,
    has_lossless_flop,
    street_fits,
)
from trainer.blueprint.abstraction.cache import preflop_buckets, street_file_names
from trainer.blueprint.abstraction.lossless import fill_lossless
from trainer.blueprint.strategy.profile import Profile
from trainer.blueprint.strategy.quantising import ROW_TOTAL, quantise
from trainer.config import Config
from trainer.errors import InputError
from trainer.kernel.arrays import Floats, Ints, large_zeros
from trainer.machine import describe_bytes, usable_memory
from trainer.poker.betting.tree import build_tree, tree_size
from trainer.runs.records import Count, Record
from trainer.storage import Store
from trainer.storage.arrays import ArrayFile, Streamed, digest_arrays, write_arrays
from trainer.storage.blocks import recut
from trainer.storage.store import damaged

FORMAT_VERSION = 1
_KIND = "strategy"
_PROBABILITIES = "probabilities"


class StrategyDescription(Record):
    version: int = 2  # 1 has no lossless flop beside bucketed streets
    config: Config
    iterations: Count
    bucket_digests: list[str]  # one for each street; they pin the lossless ones, which are rebuilt


def write_strategy(
    store: Store, name: str, description: StrategyDescription, buckets: Buckets, weights: Iterable[Floats]
) -> None:
    """Atomically, and holding only a few of the pieces of `weights` at a time."""
    game, abstraction = description.config.game, description.config.abstraction
    counts = bucket_counts(game, abstraction)
    arrays: dict[str, np.ndarray | Streamed] = {
        _table_name(street): buckets.street_table(street) for street in street_file_names(game, abstraction)
    }
    arrays[_PROBABILITIES] = Streamed(np.dtype("u1"), tree_size(game, counts).slots, quantise(game, counts, weights))
    write_arrays(
        store, name, kind=_KIND, version=FORMAT_VERSION, meta=shareable(description), arrays=arrays, compress=True
    )


def shareable(description: StrategyDescription) -> dict[str, object]:
    """As plain values, without a path or a bucket, which are private."""
    plain = description.model_dump(mode="json", by_alias=True)
    plain["config"]["training"] |= {"output_dir": None, "start_from": None}
    return plain


def preflop_slots(config: Config) -> int:
    first, *later = bucket_counts(config.game, config.abstraction)
    return tree_size(config.game, [first, *(0 for _ in later)]).slots


def preflop_profile(description: StrategyDescription, weights: Iterable[np.ndarray]) -> Profile:
    """It takes only the first pieces of the table. Compiled code checks no bounds, so ask it about no later street."""
    game, abstraction = description.config.game, description.config.abstraction
    first = np.array(next(recut(weights, [preflop_slots(description.config)])), np.float32)
    buckets = preflop_buckets(game, abstraction, description.bucket_digests)
    return Profile(build_tree(game, bucket_counts(game, abstraction)), buckets, first)


class StrategyFile:
    """Compiled code checks no bounds, so nothing leaves here that does not fit the file's own game."""

    def __init__(self, store: Store, name: str) -> None:
        self._where = f"{store.location}/{name}"
        self._file = ArrayFile(store, name, kind=_KIND, newest_version=FORMAT_VERSION)
        self.digest = self._file.digest
        self.description = StrategyDescription.from_plain(self._file.meta, self._where)
        self._game, self._abstraction = self.description.config.game, self.description.config.abstraction
        self._counts = bucket_counts(self._game, self._abstraction)
        self._slots = tree_size(self._game, self._counts).slots
        self._board_counts = board_counts(self._game, self._abstraction)
        expected = {_PROBABILITIES: ("|u1", (self._slots,))} | {
            _table_name(street): ("<u2", (self._board_counts[street], hand_count(self._game)))
            for street in street_file_names(self._game, self._abstraction)
        }
        found = {key: (self._file.dtypes[key], shape) for key, shape in self._file.shapes.items()}
        if found != expected or len(self.description.bucket_digests) != len(self._counts):
            raise damaged(self._where, "its arrays do not fit its game")

    def profile(self) -> Profile:
        needed = 4 * self._slots + bucket_table_bytes(self._game, self._abstraction)
        if needed > usable_memory():
            raise InputError(
                f"{self._where} needs {describe_bytes(needed)} of memory, and there is "
                f"{describe_bytes(usable_memory())}",
                "use a machine with more",
            )
        weights, filled = large_zeros(self._slots, np.float32), 0  # the type that the kernels are compiled for
        for piece in self.weights():
            weights[filled : filled + len(piece)] = piece
            filled += len(piece)
        return Profile(build_tree(self._game, self._counts), self.buckets(), weights)

    def weights(self) -> Iterator[np.ndarray]:
        total = 0
        for piece in self._file.pieces(_PROBABILITIES):
            total += int(piece.sum(dtype=np.uint32))  # a block's sum fits
            yield piece
        if total % ROW_TOTAL:  # each row adds up to that, or to nothing
            raise damaged(self._where, "its probabilities do not add up")

    def holds(self, description: StrategyDescription, weights: Callable[[], Iterable[Floats]]) -> bool:
        """Whether `write_strategy` would store the same strategy for these."""
        own, other = (
            (each.config.game, each.config.abstraction, each.iterations, each.bucket_digests)
            for each in (self.description, description)
        )
        return own == other and _checksum(self.weights()) == _checksum(quantise(self._game, self._counts, weights()))

    def buckets(self) -> Buckets:
        with ThreadPoolExecutor(1) as pool:  # numbering the boards takes about as long as reading their buckets
            table = pool.submit(self._read_table)
            buckets = empty_buckets(self._game, self._abstraction)._replace(table=table.result())
        for street, digest in enumerate(self.description.bucket_digests):
            if street == 1 and has_lossless_flop(self._game, self._abstraction):
                digest = digest_arrays({"table": buckets.street_table(street)})  # the run's is that of its guide
            elif _table_name(street) in self._file.shapes:
                if not street_fits(buckets, street, self._counts[street]):
                    raise damaged(self._where, "its buckets do not fit its game")
                continue
            fill_lossless(self._game, buckets, street)
            if digest_arrays({"table": buckets.street_table(street)}) != digest:
                raise InputError(
                    f"{self._where} numbers its hands in another way", "use the version of the trainer that made it"
                )
        return buckets

    def _read_table(self) -> Ints:
        table = large_zeros((sum(self._board_counts), hand_count(self._game)), np.uint16)
        for street, rows in enumerate(np.split(table, np.cumsum(self._board_counts[:-1], dtype=np.int64))):
            if _table_name(street) in self._file.shapes:
                self._file.read_into(_table_name(street), rows)
        return table


def _checksum(pieces: Iterable[np.ndarray]) -> int:
    checksum = xxhash.xxh3_128()
    for piece in pieces:
        checksum.update(piece.data)
    return checksum.intdigest()


def _table_name(street: int) -> str:
    return f"buckets-{street}"
