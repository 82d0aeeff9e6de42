"""The `dataset` section of the config: what the files mean."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Literal, TypeVar

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data import patterns, shard_names
from binoc_vcs.sdk.data.capacity import Capacity
from binoc_vcs.sdk.data.identity import IdentityPolicy, Policy
from binoc_vcs.sdk.data.limits import Limits
from binoc_vcs.sdk.data.resources import Resource
from binoc_vcs.sdk.rules import Context
from binoc_vcs.sdk.values import Node

_GIB = 1 << 30


@frozen
class PathSelector:
    path: str | None = None
    path_regex: str | None = None

    def match(self, path: str) -> dict[str, str | None] | None:
        """The named groups, if a logical path matches. `a.zip/>t.csv` also is `a.zip/t.csv`."""
        for spelling in dict.fromkeys([path, path.replace("/>", "/")]):
            if self.path is not None and not patterns.matches_any((self.path,), spelling):
                continue
            groups = {} if self.path_regex is None else patterns.groups(self.path_regex, spelling)
            if groups is not None:
                return groups
        return None


@dataclass(frozen=True, kw_only=True)
class Declaration(IdentityPolicy):
    name: str
    left: PathSelector
    right: PathSelector
    key: str
    logical_path: str | None = None
    report_path_change: bool = False


@frozen
class Files:
    correspondences: tuple[Declaration, ...] = ()


@frozen
class Parse:
    """How to read a table. What is None is detected."""

    delimiter: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    records_path: str | None = None

    @property
    def separator(self) -> str | None:
        """The delimiter as a character. In single quotes, YAML keeps a tab's escape as written."""
        return "\t" if self.delimiter in ("\\t", "tab") else self.delimiter


@frozen
class RowIdentity:
    """What is None is taken from the defaults."""

    columns: tuple[str, ...] | None = None
    fallback: Literal["infer", "content", "position"] | None = None
    cardinality: Literal["one-to-one"] | None = None
    on_null_key: Policy | None = None
    on_duplicate_key: Policy | None = None

    @property
    def policy(self) -> IdentityPolicy:
        return IdentityPolicy(
            on_null_key=self.on_null_key or "diagnostic",
            on_duplicate_key=self.on_duplicate_key or "diagnostic",
        )


@frozen
class Bound:
    """How far apart two numbers may be and still count as equal. The wider of the two applies."""

    relative: float = 0
    """A share of the larger number."""
    absolute: float = 0


@frozen
class Tolerance(Bound):
    """The bound for a table, and for those columns or dotted paths that have their own."""

    columns: dict[str, Bound] = field(default_factory=dict)


@frozen
class TableSettings:
    parse: Parse = Parse()
    row_identity: RowIdentity = RowIdentity()
    ignore_columns: tuple[str, ...] | None = None
    shards: bool | None = field(default=None, kw_only=True)
    """Whether the matched files are one table. None leaves that to their names."""
    label: tuple[str, ...] | None = field(default=None, kw_only=True)
    tolerance: Tolerance | None = field(default=None, kw_only=True)
    limits: Limits = field(default=Limits(), kw_only=True, compare=False)
    """They are for the gate alone, so changing them outdates no note."""


@frozen
class TableSelector:
    logical_name: str | None = None
    source: PathSelector | None = None


@frozen
class TableEntry(TableSettings):
    match: TableSelector | None = None

    def selects(self, entry_name: str, node: Node) -> bool:
        node = node.like or node
        selector = self.match or TableSelector(logical_name=entry_name)
        name = node.item.name
        if node.item.kind != "part":
            name = name.rpartition(".")[0] or name
        # A source names the table itself, or the workbook or archive that holds it.
        paths = (node.path, node.path.rpartition("/>")[0])
        sharded = selector.logical_name and shard_names.holding(node.path)
        return selector.logical_name in (None, name, sharded and sharded.table) and (
            selector.source is None
            or any(path and selector.source.match(path) is not None for path in paths)
        )


@frozen
class Tables:
    defaults: TableSettings = TableSettings()
    entries: dict[str, TableEntry] = field(default_factory=dict)


@frozen
class DescribedTables(Tables):
    """The config's settings, and beneath them what a snapshot's data packages say."""

    resources: Mapping[str, Resource] = field(default_factory=dict)


@frozen
class Containers:
    expand_renamed_unchanged_collections: bool = True
    max_archive_depth: int = 8
    max_gzip_bytes: int = 16 * _GIB
    max_archive_entry_bytes: int = 16 * _GIB
    max_archive_total_bytes: int = 64 * _GIB


@frozen
class Dataset:
    include: tuple[str, ...] | None = None
    exclude: tuple[str, ...] = ()
    correspondence: Containers = Containers()
    files: Files = Files()
    tables: Tables = Tables()
    splits: dict[str, tuple[str, ...]] | None = None
    """The files of each split, as gitignore patterns. None finds splits by their usual names."""
    capacity: Capacity = field(default=Capacity(), kw_only=True)


class Borrowed(Dataset):
    """A newer config, lent to a revision that has none. Its files may be written otherwise."""


def capacity_in(context: Context) -> Capacity:
    """The newer config speaks for both sides, since a limit cannot be raised in the past."""
    capacity: Capacity = context.dataset().capacity
    return capacity


def table_settings(node: Node, context: Context) -> TableSettings:
    """The first entry that matches, over the defaults, in the config of the node's side."""
    return settings_in(context.dataset(node.side), node)


def settings_in(dataset: Dataset, node: Node) -> TableSettings:
    settings, resource = _configured(dataset, node), resource_of(dataset, node)
    if resource is None:
        return settings
    parse, identity = settings.parse, settings.row_identity
    if identity.columns is None and identity.fallback in (None, "infer") and resource.primary_key:
        identity = replace(identity, columns=tuple(map(resource.column, resource.primary_key)))
    layout = Parse(header=resource.header, skip_rows=resource.skip_rows)
    return replace(settings, parse=_over(layout, parse), row_identity=identity)


def resource_of(dataset: Dataset, node: Node) -> Resource | None:
    """What a data package says of a table, or of the compressed file that holds just that."""
    if not isinstance(dataset.tables, DescribedTables):
        return None
    resources, path = dataset.tables.resources, (node.like or node).path
    holder, _, name = path.rpartition("/>")
    alone = holder.rpartition(".")[0].endswith(name)
    return resources.get(path) or (resources.get(holder) if alone else None)


def _configured(dataset: Dataset, node: Node) -> TableSettings:
    defaults = dataset.tables.defaults
    for name, entry in dataset.tables.entries.items():
        if entry.selects(name, node):
            return TableSettings(
                _over(defaults.parse, entry.parse),
                _over(defaults.row_identity, entry.row_identity),
                defaults.ignore_columns if entry.ignore_columns is None else entry.ignore_columns,
                label=defaults.label if entry.label is None else entry.label,
                tolerance=entry.tolerance or defaults.tolerance,
                limits=_over(defaults.limits, entry.limits),
                shards=defaults.shards if entry.shards is None else entry.shards,
            )
    return defaults


_Settings = TypeVar("_Settings", Parse, RowIdentity, Limits)


def _over(base: _Settings, entry: _Settings) -> _Settings:
    given = {f.name: getattr(entry, f.name) for f in fields(entry)}
    return replace(base, **{name: value for name, value in given.items() if value is not None})
