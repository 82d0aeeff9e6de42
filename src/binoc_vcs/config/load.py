"""From a file's bytes to a checked `Config`."""

from __future__ import annotations

import codecs
import logging
import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from binoc_vcs.config.model import Config
from binoc_vcs.config.syntax import MistakeError, read_toml, read_yaml
from binoc_vcs.errors import BinocError
from binoc_vcs.sdk.data.semantics import Tolerance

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
    if not plain:
        return Config()
    from binoc_vcs.config.schema import validate

    try:
        config: Config = validate(Config, _modernised(plain, origin))
    except MistakeError as mistake:
        raise BinocError(f"{origin}, line {line(mistake.place)}: {mistake}") from mistake
    return config


def with_key(config: Config, columns: tuple[str, ...]) -> Config:
    """Make `columns` the key of every table."""
    return _for_every_table(
        config, lambda t: replace(t, row_identity=replace(t.row_identity, columns=columns))
    )


def with_tolerance(config: Config, relative: float) -> Config:
    """Give every table this relative tolerance, in place of any other."""
    return _for_every_table(config, lambda table: replace(table, tolerance=Tolerance(relative)))


def _for_every_table(config: Config, changed: Callable[[Any], Any]) -> Config:
    tables = config.dataset.tables
    entries = {name: changed(entry) for name, entry in tables.entries.items()}
    tables = replace(tables, defaults=changed(tables.defaults), entries=entries)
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
            tables["entries"] = {str(n): _entry(e) for n, e in enumerate(tables["entries"])}
    return plain


def _entry(entry: Any) -> Any:
    """Nest the keys that an item of a list of tables may give directly."""
    if not isinstance(entry, dict):
        return entry

    def taken(*keys: str) -> dict[str, Any]:
        return {key: entry.pop(key) for key in keys if key in entry}

    source = taken("path", "path_regex")
    entry.setdefault("match", taken("logical_name") | ({"source": source} if source else {}))
    identity = taken("columns", "cardinality", "on_null_key", "on_duplicate_key")
    entry.setdefault("row_identity", identity)
    return entry
