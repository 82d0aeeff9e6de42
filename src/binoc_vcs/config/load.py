"""From a file's bytes to a checked `Config`."""

from __future__ import annotations

import codecs
import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath, PureWindowsPath
from string import Template
from typing import Any

from binoc_vcs.changeset import tags
from binoc_vcs.config.model import Check, Config, History
from binoc_vcs.config.syntax import read_toml, read_yaml
from binoc_vcs.config.typed import MistakeError, Place, build
from binoc_vcs.errors import BinocError
from binoc_vcs.sdk.data.semantics import (
    Dataset,
    Declaration,
    Parse,
    PathSelector,
    matches_any,
)
from binoc_vcs.sdk.words import did_you_mean

FILE = ".binoc.yaml"
_MAX_BYTES = 1 << 20
_RETIRED = ("comparators", "transformers", "comparator_config", "transformer_config", "renderers")
_log = logging.getLogger(__name__)


def find(read: Callable[[str], bytes | None], where: str = "") -> Config | None:
    """The config at the root of a snapshot, whose files `read` gives by name."""
    try:
        if (data := read(FILE)) is not None:
            return parse(data, FILE)
        if (data := read("pyproject.toml")) and re.search(rb"tool\.binoc[].]", data):
            return parse(data, "pyproject.toml")
    except BinocError as error:
        raise BinocError(f"{where}{error}") from error
    return None


def from_file(path: Path | None) -> Config | None:
    if path is None:
        return None
    try:
        return parse(path.read_bytes(), str(path))
    except OSError as error:
        raise BinocError(f"Cannot read the config {path}: {error.strerror}.") from error


@lru_cache(maxsize=64)
def parse(data: bytes, origin: str) -> Config:
    if len(data) > _MAX_BYTES:
        raise BinocError(f"{origin} is larger than 1 MiB, the limit for a config. Use patterns.")
    try:
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise BinocError(f"{origin} is not UTF-8 text. Save it as UTF-8.") from error
    plain, line = (read_toml if origin.endswith(".toml") else read_yaml)(text, origin)
    try:
        config: Config = build(Config, _modernised(plain or {}, origin))
        for place, part in _parts(config, ()):
            _verify(part, place)
    except MistakeError as mistake:
        raise BinocError(f"{origin}, line {line(mistake.place)}: {mistake}") from mistake
    return config


def with_key(config: Config, columns: tuple[str, ...]) -> Config:
    """Make `columns` the key of every table."""

    def keyed(settings: Any) -> Any:
        return replace(settings, row_identity=replace(settings.row_identity, columns=columns))

    tables = config.dataset.tables
    entries = {name: keyed(entry) for name, entry in tables.entries.items()}
    tables = replace(tables, defaults=keyed(tables.defaults), entries=entries)
    return replace(config, dataset=replace(config.dataset, tables=tables))


def _modernised(plain: Any, origin: str) -> Any:
    """Accept the spellings of binoc's own configs."""
    if not isinstance(plain, dict):
        return plain
    if retired := [key for key in _RETIRED if key in plain]:
        _log.warning("%s: %s no longer has any effect; see `rules:`.", origin, ", ".join(retired))
        plain = {key: value for key, value in plain.items() if key not in retired}
    output, dataset = plain.get("output"), plain.get("dataset")
    if isinstance(output, dict) and "binoc.markdown" in output:
        output.setdefault("markdown", output.pop("binoc.markdown"))
    if isinstance(dataset, dict):
        if isinstance(dataset.get("tables"), list):
            dataset["tables"] = {"entries": dataset["tables"]}
        tables = dataset.get("tables")
        if isinstance(tables, dict) and isinstance(tables.get("entries"), list):
            tables["entries"] = {n: _entry(entry) for n, entry in enumerate(tables["entries"])}
    return plain


def _entry(entry: Any) -> Any:
    if not isinstance(entry, dict):
        return entry

    def taken(*keys: str) -> dict[str, Any]:
        return {key: entry.pop(key) for key in keys if key in entry}

    source = taken("path", "path_regex")
    entry.setdefault("match", taken("logical_name") | ({"source": source} if source else {}))
    identity = taken("columns", "cardinality", "on_null_key", "on_duplicate_key")
    entry.setdefault("row_identity", identity)
    return entry


def _parts(value: Any, place: Place) -> Iterator[tuple[Place, Any]]:
    """Every dataclass in the config, innermost first."""
    if is_dataclass(value):
        for field in fields(value):
            yield from _parts(getattr(value, field.name), (*place, field.name))
        yield place, value
    elif isinstance(value, dict | tuple):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _parts(inner, (*place, key))


def _verify(part: Any, place: Place) -> None:
    """Check what types alone cannot."""
    for key, problem in _problems(part):
        raise MistakeError((*place, key), f"{key} {problem}" + ("" if problem[-1] in ".?" else "."))


def _problems(part: Any) -> Iterator[tuple[str, str]]:
    match part:
        case Parse():
            separator = "," if part.separator is None else part.separator
            if len(separator) != 1 or separator in '"\r\n':
                yield "delimiter", r"must be one character, such as ';' or '\t'"
            try:
                "a".encode(part.encoding or "utf-8")
            except LookupError:
                yield "encoding", f"'{part.encoding}' is unknown. Try utf-8, cp1252 or mac_roman"
        case PathSelector():
            yield from _bad_patterns("path", [part.path or ""])
            try:
                _groups(part)
            except ValueError as error:
                yield "path_regex", f"is not a regular expression: {error}"
        case Dataset():
            yield from _bad_patterns("include", part.include or ())
            yield from _bad_patterns("exclude", part.exclude)
        case Declaration():
            known = _groups(part.left) & _groups(part.right)
            for key, names in ("key", known), ("logical_path", known | _groups(part.right)):
                for name in set(Template(getattr(part, key) or "").get_identifiers()) - names:
                    yield key, f"uses ${{{name}}}, but path_regex has no group (?P<{name}>...)"
        case Check():
            for tag in map(tags.qualified, part.fail_on):
                if tag.startswith("binoc.") and tag not in tags.STANDARD:
                    hint = did_you_mean(tag, tags.STANDARD) or " The manual lists the tags."
                    yield "fail_on", f"has '{tag}', which no change carries.{hint}"
        case History():
            path = PurePosixPath(part.changelog.replace("\\", "/").lower())
            outside = path.is_absolute() or PureWindowsPath(path).drive or not path.parts
            if outside or {"..", ".git"} & set(path.parts):
                yield "changelog", "must be a file inside the working tree"


def _bad_patterns(key: str, patterns: Any) -> Iterator[tuple[str, str]]:
    try:
        matches_any(tuple(filter(None, patterns)), "")
    except (ValueError, re.error) as error:
        yield key, f"is not a gitignore pattern: {error}"


def _groups(selector: PathSelector) -> set[str]:
    if selector.path_regex is None:
        return set()
    import regex

    try:
        return set(regex.compile(selector.path_regex).groupindex)
    except regex.error as error:
        raise ValueError(error) from error
