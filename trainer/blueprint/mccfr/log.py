"""The update log: written while the table is frozen, then applied shard by shard."""

from typing import NamedTuple

import numpy as np

from trainer.blueprint.mccfr.schedule import IterationSettings
from trainer.kernel import inline, kernel
from trainer.kernel.arrays import Floats, Ints, Struct, Structs, large_zeros
from trainer.kernel.bits import low_bits
from trainer.kernel.intrinsics import prefetch, prefetch_to_l2, prefetch_to_write, to_int64, unsigned
from trainer.kernel.lanes import MAX_LANES, Lanes, Width, add_unbiased, choose, load, store, store_chosen
from trainer.kernel.random import spread_bits

ENTRY = np.dtype(
    [
        ("row", "i8"),  # its first slot << _LENGTH_BITS | its length
        ("terms", "u4"),  # where its terms begin
        ("sample", "u4"),
    ]
)
TERMS_PER_ENTRY = 4  # room for the average row; a log that runs out of either is full
_LENGTH_BITS = 5
_GRANULE_BITS = 6  # rows that start in one run of 64 slots share a shard, so few cache lines have two writers
_GOLDEN_RATIO_32 = 0x9E3779B1  # a prime near 2^32 / φ
_WAVE, _AHEAD = 512, 40  # entries
_ENTRIES_A_LINE, _FIRST_ENTRIES = 4, 64  # of each bin, which are asked for at once
MANY_SHARDS = 8  # with so many, a cache line of terms would go to another core for the sake of one entry
_CACHE_LINE_INTS = 32


class Logs(NamedTuple):
    """Shared by the workers. Each writes only its own part."""

    written: Structs  # [worker, entry] chunk by chunk, with the updates of each row in sample order
    terms: Floats  # [worker * term]
    binned: Structs  # [worker, entry] the same entries, by shard
    binned_terms: Floats  # `terms` itself, or with many shards a copy in the order of `binned`
    bin_starts: Ints  # [worker, shard], and one more for the end
    takers: Ints  # [chunk] the worker that took it
    unread: Ints  # [shard, worker] scratch space: the next entry of that bin
    waves: Structs  # [shard, entry] scratch space


class Cursor(NamedTuple):
    """The next free places in one worker's log."""

    entry: int
    term: int


def new_logs(workers: int, capacity: int, chunks: int) -> Logs:
    def rows(length: int, dtype: np.dtype) -> Structs:
        length += -length % _CACHE_LINE_INTS
        return large_zeros((workers, length), dtype)

    written, integers = rows(capacity, ENTRY), np.dtype(np.uint32)
    terms = large_zeros(written.size * TERMS_PER_ENTRY, np.float32)
    return Logs(
        written=written,
        terms=terms,
        binned=rows(capacity, ENTRY) if workers > 1 else written,
        binned_terms=large_zeros(terms.size, np.float32) if workers >= MANY_SHARDS else terms,
        bin_starts=rows(workers + 2, integers),
        takers=large_zeros(chunks, np.uint16),
        unread=rows(2 * workers, integers),
        waves=rows(_WAVE, ENTRY),
    )


@inline
def empty_cursor(logs: Logs, worker: int) -> Cursor:
    return Cursor(0, worker * logs.written.shape[1] * TERMS_PER_ENTRY)


@inline
def room_left(logs: Logs, worker: int, cursor: Cursor) -> int:
    """How many more entries are sure to fit."""
    return min(logs.written.shape[1] - cursor.entry, (empty_cursor(logs, worker + 1).term - cursor.term) // MAX_LANES)


@inline
def half_full(logs: Logs, worker: int, cursor: Cursor) -> bool:
    terms = cursor.term - empty_cursor(logs, worker).term
    return 2 * max(cursor.entry, terms // TERMS_PER_ENTRY) > to_int64(logs.written.shape[1])


@inline
def append(logs: Logs, worker: int, cursor: Cursor, row: int, length: int, terms: Lanes, sample: int) -> Cursor:
    entry = logs.written[unsigned(worker), unsigned(cursor.entry)]
    entry["row"], entry["terms"], entry["sample"] = (row << _LENGTH_BITS) | length, cursor.term, sample
    store(logs.terms, cursor.term, terms)
    return Cursor(cursor.entry + 1, cursor.term + to_int64(length))


@inline
def _shard_of(entry: Struct, shards: int) -> int:
    """Fibonacci hashing of the row's granule to 32 bits, which are then scaled to the number of shards."""
    granule = (entry["row"] >> (_LENGTH_BITS + _GRANULE_BITS)) & low_bits(31)
    hashed = (granule * _GOLDEN_RATIO_32) & low_bits(32)
    return unsigned((hashed * shards) >> 32)


@inline
def _copy(source: Struct, target: Struct) -> None:
    target["row"], target["terms"], target["sample"] = source["row"], source["terms"], source["sample"]


@kernel
def bin_by_shard(logs: Logs, worker: int, count: int, width: Width) -> None:
    shards = len(logs.written)
    if shards == 1:  # its log is its only bin
        logs.bin_starts[0, 1] = count
        return
    written, binned, starts = logs.written[worker][:count], logs.binned[worker], logs.bin_starts[worker]
    ends = starts[1:]  # while entries are placed, each runs from its bin's start to its end
    starts[:] = 0
    sizes = starts[2:]
    for index in range(count):
        prefetch(written, index + _AHEAD * _ENTRIES_A_LINE)
        prefetch_to_write(binned, index)
        sizes[_shard_of(written[index], shards)] += 1
    for shard in range(1, shards):
        ends[shard] += ends[shard - 1]
    for index in range(count):
        shard_at = _shard_of(written[index], shards)
        _copy(written[index], binned[ends[shard_at]])
        ends[shard_at] += 1
    if shards >= MANY_SHARDS:
        _bin_terms(logs, worker, binned[:count], width)


@inline
def _bin_terms(logs: Logs, worker: int, binned: Structs, width: Width) -> None:
    at = empty_cursor(logs, worker).term
    for index in range(len(binned)):
        entry = binned[index]
        prefetch(logs.terms, binned[unsigned(min(index + _AHEAD, len(binned) - 1))]["terms"])
        store(logs.binned_terms, at, load(logs.terms, entry["terms"], width))
        entry["terms"] = at
        at += entry["row"] & low_bits(_LENGTH_BITS)


@kernel
def apply_shard(
    logs: Logs, shard: int, chunk_starts: Ints, settings: IterationSettings, table: Floats, width: Width
) -> None:
    """Chunk by chunk, so each row takes its updates in sample order, whichever threads made them."""
    workers, wave, filled = len(logs.binned), logs.waves[shard], 0
    unread, bin_ends = logs.unread[shard, :workers], logs.unread[shard, workers:]
    for worker in range(workers):
        unread[worker], bin_ends[worker] = logs.bin_starts[worker, shard], logs.bin_starts[worker, shard + 1]
        for index in range(unread[worker], min(bin_ends[worker], unread[worker] + _FIRST_ENTRIES), _ENTRIES_A_LINE):
            prefetch_to_l2(logs.binned[worker], index)
    for chunk in range(len(logs.takers)):
        worker = logs.takers[chunk]
        entries, index, end, next_chunk = logs.binned[worker], unread[worker], bin_ends[worker], chunk_starts[chunk + 1]
        while index < end and entries[unsigned(index)]["sample"] < next_chunk:
            _copy(entries[unsigned(index)], wave[unsigned(filled)])
            index, filled = index + 1, filled + 1
            if filled == _WAVE:
                _apply_wave(wave[:filled], logs.binned_terms, settings, table, width)
                filled = 0
        unread[worker] = index
    _apply_wave(wave[:filled], logs.binned_terms, settings, table, width)


@inline
def _apply_wave(wave: Structs, terms: Floats, settings: IterationSettings, table: Floats, width: Width) -> None:
    for index in range(min(_AHEAD, len(wave))):
        _prefetch_entry(wave[index], terms, table, width)
    for index in range(len(wave)):
        _prefetch_entry(wave[unsigned(min(index + _AHEAD, len(wave) - 1))], terms, table, width)
        _apply(wave[index], terms, settings, table, width)


@inline
def _prefetch_entry(entry: Struct, terms: Floats, table: Floats, width: Width) -> None:
    row = entry["row"] >> _LENGTH_BITS
    prefetch_to_write(table, row)
    prefetch_to_write(table, row + len(width) - 1)
    prefetch(terms, entry["terms"])


@inline
def _apply(entry: Struct, terms: Floats, settings: IterationSettings, table: Floats, width: Width) -> None:
    row, actions = entry["row"] >> _LENGTH_BITS, low_bits(entry["row"] & low_bits(_LENGTH_BITS))
    before, noise = load(table, row, width), spread_bits(settings.key + entry["sample"], 0)
    after = add_unbiased(before, load(terms, entry["terms"], width), noise)
    # Storing some lanes is slow on most CPUs, and needed only where the next lanes may be another shard's.
    if row >> _GRANULE_BITS == (row + len(width) - 1) >> _GRANULE_BITS:
        store(table, row, choose(actions, after, before))
    else:
        store_chosen(table, row, actions, after)
