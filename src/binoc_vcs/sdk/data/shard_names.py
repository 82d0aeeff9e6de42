"""What a file's path says about the sharded or partitioned table that it belongs to."""

from __future__ import annotations

import re
from functools import lru_cache
from urllib.parse import unquote

from binoc_vcs.frozen import frozen

Keys = tuple[tuple[str, str | None], ...]
"""The `key=value` folders above a file, outermost first. None is Hive's null."""

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst", ".zip")
_HINT = re.compile(r"=|\d[-_]of[-_]\d|part|shard", re.IGNORECASE)
_NUMBERED = re.compile(r"(?P<start>.*?)(?P<number>\d+)[-_]of[-_](?P<total>\d+)(?P<end>.*)")
_PART = re.compile(
    r"(?P<start>(?:(?P<stem>.+?)[-_.])??(?:part|shard)[-_.])(?:(?:[rm]-)?\d.*|[a-z]{1,2})",
    re.IGNORECASE,
)
_HASH = re.compile(r"[-_.][0-9a-f]{8,}")
_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{1,7}$", re.IGNORECASE)
_KEY = re.compile(r"(\w[\w .%-]*)=(.*)")
_WORDS = re.compile(r"(?![0-9a-f]{8})[a-z]+(?:[-_][a-z]+(?![a-z0-9]))*", re.IGNORECASE)
_GENERIC = ("", "data", "part", "shard", "file", "chunk")
"""Writers give such names to the files of any table."""
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


@frozen
class ShardName:
    start: str
    """The path up to the table's own names: empty, or with a final `/` or `/>`."""
    stem: str
    """What tells this table from others in its folder. It may be empty."""
    suffix: str
    """The extension, with that of any compression."""
    pattern: str
    """A wildcard for the table's files, to follow `start`."""
    keys: Keys = ()
    total: int | None = None
    """How many shards the name says there are."""

    @property
    def folder(self) -> str:
        return self.start.removesuffix(">").removesuffix("/")

    @property
    def table(self) -> str:
        """What the config calls the table: its stem, or else the name of its folder."""
        folder = self.folder.rpartition("/")[2].removeprefix(">")
        return folder if self.stem.lower() in _GENERIC else self.stem


def of(path: str) -> ShardName | None:
    """The meaning of a logical path, if it follows a convention for shards."""
    return _parsed(path) if _HINT.search(path) else None


def holding(path: str) -> ShardName | None:
    """As `of`, also for what a shard holds, such as the content of a compressed one."""
    return of(path.rpartition("/>")[0]) or of(path)


def partitioned(path: str) -> tuple[str, Keys]:
    """A file's path up to the `key=value` folders that it lies in, and those keys.

    A folder for a split, such as `split=train`, holds a table of its own.
    """
    *folders, last = path.split("/")
    keys: list[tuple[str, str | None]] = []
    while folders and not last.startswith(">"):
        found = _KEY.fullmatch(folders[-1].removeprefix(">"))
        if not found or found[1].lower() == "split":
            break
        keys.append((unquote(found[1]), None if found[2] == _HIVE_NULL else unquote(found[2])))
        last = folders.pop()
    return "/".join([*folders, ">" * last.startswith(">")]), tuple(reversed(keys))


def without_suffix(name: str) -> tuple[str, str]:
    """A name without its extension, and the extension with that of any compression."""
    packed = next((name[-len(c) :] for c in COMPRESSIONS if name.lower().endswith(c)), "")
    bare = _EXTENSION.sub("", name.removesuffix(packed))
    return bare, name[len(bare) :]


@lru_cache(maxsize=1 << 12)
def _parsed(path: str) -> ShardName | None:
    name = path.rpartition("/")[2].removeprefix(">")
    if name.startswith(("_", ".")):  # a marker or a checksum, which every reader skips
        return None
    (start, keys), (bare, suffix) = partitioned(path), without_suffix(name)
    if numbered := _NUMBERED.fullmatch(bare):
        end = _HASH.sub("", numbered["end"])
        stem, pattern = numbered["start"].rstrip("-_.") + end, f"{numbered['start']}*{end}"
    elif part := _PART.fullmatch(bare):
        stem, pattern = part["stem"] or "", f"{part['start']}*"
    elif keys:
        stem, pattern = _stem_in_partition(bare, keys), ""
    else:
        return None
    if keys:  # as in a pathspec, the wildcard spans folders
        stem = "" if stem.lower() in _GENERIC else stem
        pattern = f"*{stem}*" if stem else "*"
    total = int(numbered["total"]) if numbered and not keys else None
    return ShardName(start, stem, suffix, pattern + suffix, keys, total)


def _stem_in_partition(name: str, keys: Keys) -> str:
    """The words that start a name, unless they only repeat a key's value."""
    tokens = set(re.findall(r"[^\W_]+", " ".join(value or "" for _, value in keys).lower()))
    found = _WORDS.match(name)
    parts = re.split("[-_]", found[0]) if found else []
    return "_".join(part for part in parts if part.lower() not in tokens)
