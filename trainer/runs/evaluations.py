"""What is known of a run's strength.

evaluations/DIGEST-METHOD.json     one result, for the blueprint of the checkpoint with that digest
evaluations/DIGEST/                the shards of an exact evaluation that is under way
evaluations/DIGEST-search-ID.json  one result for its bot; ID stands for the method and all the settings
evaluations/DIGEST-search-ID/      the samples of that result, if it is a lower bound
"""

import contextlib
import re
from typing import Literal, TypeVar

from pydantic import Field

from trainer.errors import DamagedError, MissingBlobError
from trainer.runs.records import Count, Record
from trainer.storage import Store

SHARDS = 128
_FOLDER = "evaluations"
_NAME = re.compile(_FOLDER + r"/[0-9a-f]+-[a-z]+\.json")
_SEARCH_NAME = re.compile(_FOLDER + r"/[0-9a-f]+-search-[0-9a-f]+\.json")


class Evaluation(Record):
    method: Literal["exact", "lbr"]
    digest: str
    iterations: Count
    exploitability_mbb: float  # with `lbr`, a lower bound on it
    ci95_mbb: float = 0
    hands: Count = 0

    @property
    def name(self) -> str:
        return f"{_FOLDER}/{self.digest}-{self.method}.json"

    def describe(self) -> str:
        if self.method == "exact":
            return f"exploitability {self.exploitability_mbb:,.2f} mbb/hand"
        return f"lower bound {self.exploitability_mbb:,.1f} ± {self.ci95_mbb:,.1f} mbb/hand"


class SearchEvaluation(Evaluation):
    settings: str = Field(pattern="^[0-9a-f]+$")
    search_iterations: Count
    search_bets: list[float]
    extra_bets: list[float]

    @property
    def name(self) -> str:
        return f"{search_name(self.digest, self.settings)}.json"


_Kind = TypeVar("_Kind", bound=Evaluation)


def shard_folder(store: Store, digest: str) -> Store:
    return store.child(f"{_FOLDER}/{digest}")


def search_name(digest: str, settings: str) -> str:
    return f"{_FOLDER}/{digest}-search-{settings}"


def record_evaluation(store: Store, evaluation: Evaluation) -> None:
    """A quick bound does not replace one from more hands."""
    with contextlib.suppress(DamagedError, MissingBlobError):
        if type(evaluation).read(store, evaluation.name).hands > evaluation.hands:
            return
    store.write(evaluation.name, [evaluation.to_bytes()])


def stored_evaluation(store: Store | None, digest: str, method: str) -> Evaluation | None:
    """The blueprint's. A strategy file has no store, and so no results."""
    stored = read_evaluations(store) if store else []
    return next((each for each in stored if (each.digest, each.method) == (digest, method)), None)


def stored_search_evaluation(store: Store | None, digest: str, settings: str) -> SearchEvaluation | None:
    stored = read_search_evaluations(store) if store else []
    return next((each for each in stored if (each.digest, each.settings) == (digest, settings)), None)


def read_evaluations(store: Store) -> list[Evaluation]:
    """The blueprint's, with the best one last: that of the latest iteration, and exact before a bound."""
    return _read(store, Evaluation, _NAME)


def read_search_evaluations(store: Store) -> list[SearchEvaluation]:
    """The bot's, in the same order."""
    return _read(store, SearchEvaluation, _SEARCH_NAME)


def _read(store: Store, kind: type[_Kind], names: re.Pattern[str]) -> list[_Kind]:
    found = []
    for name in filter(names.fullmatch, store.list(_FOLDER)):
        with contextlib.suppress(DamagedError, MissingBlobError):  # it can be computed again
            found.append(kind.read(store, name))
    return sorted(found, key=lambda each: (each.iterations, each.method == "exact", each.hands))
