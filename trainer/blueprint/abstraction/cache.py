"""Finding buckets that were built before, and building the rest.

Each street is one file, named by a hash of all that decides its content. Its format version is the edition of its
buckets. It holds `table`, uint16 [board, hand]. Version 2 adds `leaders`, uint32 [level, bucket], which are the
representatives, and `cannot_lose`, uint8 [bucket].
"""

import hashlib
import json
import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trainer.blueprint.abstraction.buckets import (
    COARSE_LEVELS,
    Buckets,
    clustered_counts,
    empty_buckets,
    has_lossless_flop,
    is_lossless,
    street_fits,
)
from trainer.blueprint.abstraction.ehs2 import fill_ehs2
from trainer.blueprint.abstraction.groups import group_neighbours
from trainer.blueprint.abstraction.lossless import fill_lossless, make_flop_lossless
from trainer.blueprint.abstraction.potential import fill_potential
from trainer.config import Abstraction, Game
from trainer.errors import DamagedError, InputError, MissingBlobError, StorageError, TrainerError, warn
from trainer.runs.manifest import BUCKET_EDITION
from trainer.storage import Store
from trainer.storage.arrays import ArrayFile, digest_arrays, write_arrays
from trainer.storage.cache import CacheStore
from trainer.storage.store import damaged

log = logging.getLogger(__name__)

_KIND = "buckets"
_METHODS = {"ehs2": fill_ehs2, "potential": fill_potential}


class PinnedBuckets(NamedTuple):
    buckets: Buckets
    digests: list[str]  # one for each street


def street_file_names(game: Game, abstraction: Abstraction, edition: int = BUCKET_EDITION) -> dict[int, str]:
    """The file of each street that is worth storing: lossless ones take no time to build."""
    counts = clustered_counts(game, abstraction)
    names = {}
    for street in range(1, 0 if is_lossless(abstraction) else len(counts)):
        cards = [game.ranks, game.suits, game.hole_cards, game.board_cards, *[game.hand_ranking] * game.is_six_plus]
        recipe = json.dumps([edition, abstraction.method, cards, street, counts[street:]])
        names[street] = f"{abstraction.method}-{street}-{hashlib.sha256(recipe.encode()).hexdigest()[:24]}.buckets"
    return names


def local_buckets() -> Store:
    return CacheStore("buckets")


def obtain_buckets(
    game: Game,
    abstraction: Abstraction,
    *,
    threads: int,
    edition: int = BUCKET_EDITION,
    stores: Sequence[Store] = (),
    publish: bool = False,
    pinned: Sequence[str] | None = None,
) -> PinnedBuckets:
    """Take each street from the local cache or the stores, or else build it.

    With `publish`, the stores get the streets that they lack, or hold with a damaged or different header.
    With `pinned`, only tables with those digests will do. An earlier `edition` is read, but never built.
    """
    buckets, counts = empty_buckets(game, abstraction), clustered_counts(game, abstraction)
    names = street_file_names(game, abstraction, edition)
    if edition > BUCKET_EDITION or (pinned and len(pinned) != len(counts)):
        raise InputError("this strategy has buckets of another kind", "use the version of the trainer that made it")
    local, digests = local_buckets(), [""] * len(counts)
    cache_faults: list[str] = []

    def note_first_fault(text: str) -> None:
        if not cache_faults:
            log.info(text)
        cache_faults.append(text)

    def keep(street: int, unusable: Sequence[Store]) -> None:
        arrays, name = {"table": buckets.street_table(street)}, names[street]
        if edition > 1:
            arrays["leaders"] = np.ascontiguousarray(buckets.representatives[:, street, : counts[street]])
            arrays["cannot_lose"] = buckets.cannot_lose[street, : counts[street]]
        digests[street] = digests[street] or digest_arrays(arrays)
        if pinned and digests[street] != pinned[street]:
            raise InputError(
                "the buckets that this strategy was trained on are lost, and new ones differ",
                f"restore {name} to the run's buckets folder",
            )
        for store in (local, *stores) if publish else (local,):
            try:
                if store in unusable or not _holds(store, name, digests[street]):
                    compress = store is not local
                    write_arrays(store, name, kind=_KIND, version=edition, meta={}, arrays=arrays, compress=compress)
            except (StorageError, InputError) as error:
                if store is not local:
                    raise
                note_first_fault(f"The buckets could not be cached: {error}")

    missing = []
    for street in range(len(counts)):
        if street not in names:
            digests[street] = _number_hands(game, buckets, street, pinned)
            continue
        sources = [local, *stores]
        for tried, store in enumerate(sources):
            try:
                digests[street] = _read_street(store, names[street], buckets, street, counts[street], pinned)
            except TrainerError as error:
                if store is not local and not isinstance(error, InputError):  # an outage is no reason to build
                    raise
                (note_first_fault if store is local else warn)(f"Passing over stored buckets: {error}")
            if digests[street]:
                keep(street, sources[:tried])
                break
        else:
            missing.append(street)
    if missing and edition != BUCKET_EDITION:
        raise InputError(
            "this run's buckets are lost, and this release no longer builds their kind",
            f"restore {names[missing[0]]} to the run's buckets folder, or train a new run",
        )
    if missing:
        report = warn if pinned else log.info  # a run that has trained should have had its own
        report(f"Building {abstraction.method} buckets. They are cached for later runs.")
        for street in _METHODS[abstraction.method](buckets, counts, missing, threads):
            keep(street, [local, *stores])
    if has_lossless_flop(game, abstraction):
        make_flop_lossless(game, buckets)
    return PinnedBuckets(buckets, digests)


def preflop_buckets(game: Game, abstraction: Abstraction, pinned: Sequence[str]) -> Buckets:
    """They take no time and next to no memory. Compiled code checks no bounds, so ask them about no later street."""
    buckets = empty_buckets(game, abstraction, preflop_only=True)
    _number_hands(game, buckets, 0, pinned)
    return buckets


def _number_hands(game: Game, buckets: Buckets, street: int, pinned: Sequence[str] | None) -> str:
    """Fills a lossless street, and returns its digest."""
    fill_lossless(game, buckets, street)
    digest = digest_arrays({"table": buckets.street_table(street)})
    if pinned and digest != pinned[street]:
        raise InputError(
            "this strategy numbers its hands in another way", "use the version of the trainer that made it"
        )
    return digest


def _holds(store: Store, name: str, digest: str) -> bool:
    """Whether the store has this table. Only the header is read, so that a start downloads nothing twice."""
    try:
        return ArrayFile(store, name, kind=_KIND, newest_version=BUCKET_EDITION).digest == digest
    except (MissingBlobError, DamagedError):
        return False


def _read_street(
    store: Store, name: str, buckets: Buckets, street: int, count: int, pinned: Sequence[str] | None
) -> str:
    """The street's digest, or an empty string when this store lacks the street."""
    representatives, cannot_lose = np.empty((COARSE_LEVELS, count), np.uint32), np.zeros(count, np.uint8)
    try:
        file = ArrayFile(store, name, kind=_KIND, newest_version=BUCKET_EDITION)
        if pinned and file.digest != pinned[street]:
            return ""
        file.read_into("table", buckets.street_table(street))
        if "leaders" in file.shapes:
            file.read_into("leaders", representatives)
            file.read_into("cannot_lose", cannot_lose)
        else:
            group_neighbours(representatives, count, count)
    except MissingBlobError:
        return ""
    if representatives.max() >= count or cannot_lose.max() > 1 or not street_fits(buckets, street, count):
        raise damaged(f"{store.location}/{name}", "its buckets do not fit its game")
    buckets.representatives[:, street, :count], buckets.cannot_lose[street, :count] = representatives, cannot_lose
    return file.digest
