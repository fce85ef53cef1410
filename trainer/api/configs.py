"""Configs as callers give them: a path, an s3:// URL, a dict or a run's folder, with overrides, and perhaps swept."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any, TypeAlias, TypeGuard

from trainer.config import Config, load_config, parse_config
from trainer.config.document import MAX_BYTES
from trainer.config.load import plain_copy
from trainer.config.sweep import Member, expand
from trainer.errors import InputError, MissingBlobError
from trainer.runs.checkpoints import read_manifest
from trainer.storage import open_store

ConfigSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]
Overrides: TypeAlias = Mapping[str, object] | Sequence[str] | None  # {"training.seed": 7} or ["training.seed=7"]
Axes: TypeAlias = Mapping[str, Iterable[object]] | Sequence[str] | None  # {"training.seed": [1, 2]}, or "KEY=1,2" texts

_UPLOADED = re.compile(r"[0-9a-f]{16}\.yaml")  # by `submit`


def read_config(source: ConfigSource, overrides: Overrides = None) -> Config:
    """What it leaves out is not yet fitted."""
    if not isinstance(source, str | os.PathLike | Mapping):
        raise TypeError(f"config must be a path or a dict, not {type(source).__name__}")
    if is_folder(source) and (manifest := read_manifest(open_store(os.fspath(source)))):
        stored = manifest.config.model_dump_json(by_alias=True)
        return parse_config(stored, str(source), override_texts(overrides), is_stored=True)
    if not (isinstance(source, str) and source.startswith("s3://")):
        return load_config(source, override_texts(overrides))
    folder, _, name = source.rpartition("/")
    store = open_store(folder)
    try:
        start = bytearray(min(store.size(name), MAX_BYTES + 1))
    except MissingBlobError:
        raise InputError(f"{source}: no such file", "check the config's path") from None
    store.read_into(name, 0, memoryview(start))
    return parse_config(bytes(start), source, override_texts(overrides), is_stored=bool(_UPLOADED.fullmatch(name)))


def read_members(source: ConfigSource, overrides: Overrides, sweep: Axes) -> list[Member]:
    """With no sweep there is one member, which has no label and no values."""
    if isinstance(sweep, Mapping):
        sweep = [f"{key}={_axis(key, values)}" for key, values in sweep.items()]
    if not sweep:
        return [Member("", {}, read_config(source, overrides))]
    return expand(_listed("sweep", sweep), override_texts(overrides), lambda texts: read_config(source, texts))


def is_folder(source: ConfigSource) -> TypeGuard[str | os.PathLike[str]]:
    """A run's folder stands for the config that the run began with."""
    return not isinstance(source, Mapping) and os.path.isdir(source)  # noqa: PTH112 - Path.is_dir raises on long names


def config_stem(source: ConfigSource) -> str | None:
    """What names a run that is given no name. A dict has none."""
    return None if isinstance(source, Mapping) else PurePath(source).stem


def override_texts(overrides: Overrides) -> list[str]:
    if isinstance(overrides, Mapping):
        return [f"{key}={_text(value)}" for key, value in overrides.items()]
    return _listed("overrides", overrides or ())


def spot_overrides(overrides: Overrides, quick: bool) -> list[str]:
    if not isinstance(quick, bool):
        raise TypeError(f"quick must be True or False, not {quick!r}")
    return override_texts(overrides) + ["spot.quick=true"] * quick


def _listed(name: str, texts: Sequence[str]) -> list[str]:
    listed = list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
    if not all(isinstance(each, str) for each in listed):
        raise TypeError(f"{name} must be a dict, or texts such as 'training.seed=7', not {texts!r}")
    return listed


def _axis(key: str, values: Iterable[object]) -> str:
    if not isinstance(values, Iterable):
        raise InputError(f"`sweep=` gives {key} the one value {values!r}", "give a list of values")
    return values if isinstance(values, str) else ",".join(map(_text, values))


def _text(value: object) -> str:
    """As it would be typed after KEY=."""
    plain = plain_copy(value)
    return plain if isinstance(plain, str) else json.dumps(plain)
