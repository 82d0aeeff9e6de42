"""Parquet, Arrow and Avro."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from binoc_vcs.rules.parse import typed
from binoc_vcs.sdk import (
    Artifact,
    Context,
    DamagedError,
    Descriptor,
    Item,
    Node,
    UnsupportedError,
)
from binoc_vcs.sdk.data import TABLE, Table, column_names

if TYPE_CHECKING:
    import polars as pl
    from numpy.typing import NDArray

_FORMATS = {
    **dict.fromkeys(("parquet", "pq"), "Parquet"),
    "avro": "Avro",
    **dict.fromkeys(("arrow", "arrows", "feather", "ipc"), "Arrow"),
}
SUFFIXES = tuple(f".{suffix}" for suffix in _FORMATS)
_BATCH_CELLS = 500_000
_LARGE_CELLS = 50_000


class Columnar:
    descriptor = Descriptor(
        name="binoc.parse.columnar", suffixes=SUFFIXES, formats=(TABLE,), data=True
    )

    def parse(self, node: Node, context: Context) -> Artifact:
        import polars as pl

        format = _FORMATS[node.item.name.lower().rpartition(".")[2]]
        with _named_errors(format):
            frame = _scan(node.item, format)
            schema, rows = frame.collect_schema(), frame.select(pl.len()).collect().item()
        names = column_names(schema.names())
        table = Table(
            columns=names,
            read=_Reader(frame, rows, format),
            format=format,
            large=rows * len(schema) > _LARGE_CELLS,
            types=dict(zip(names, map(_type_name, schema.dtypes()), strict=True)),
        )
        return Artifact(TABLE, self.descriptor.name, table)


def _scan(item: Item, format: str) -> pl.LazyFrame:
    import polars as pl

    path = item.local_path()
    with path.open("rb") as stream:
        magic = stream.read(6)
    if format == "Avro":
        return pl.read_avro(path).lazy()
    if format == "Arrow" and magic.startswith(b"\xff" * 4):
        if path.stat().st_size % 8:  # every message is padded to this
            raise DamagedError("the Arrow stream is cut short")
        return pl.read_ipc_stream(path).lazy()
    if magic.startswith(b"PARE"):
        raise UnsupportedError("the Parquet file is encrypted")
    scan = pl.scan_parquet if format == "Parquet" else pl.scan_ipc
    return scan(path, glob=False, hive_partitioning=False)


@dataclass(frozen=True)
class _Reader:
    """Implements `Picker`. Spelling values as text costs more than reading them."""

    frame: pl.LazyFrame
    rows: int
    format: str

    def __call__(self) -> Iterator[pl.DataFrame]:
        return self._batches(self.frame, self.rows)

    def pick(self, ascending: NDArray[Any]) -> Iterator[pl.DataFrame]:
        import polars as pl

        place = "binoc-vcs row"
        wanted = pl.col(place).is_in(pl.Series(ascending, dtype=pl.UInt32).implode())
        picked = self.frame.with_row_index(place).filter(wanted).drop(place)
        return self._batches(picked, len(ascending))

    def _batches(self, frame: pl.LazyFrame, rows: int) -> Iterator[pl.DataFrame]:
        kinds = frame.collect_schema().dtypes()
        text = frame.select(_as_text(n, kind).alias(str(n)) for n, kind in enumerate(kinds))
        step = 1 + _BATCH_CELLS // max(1, len(kinds))
        with _named_errors(self.format):
            if rows > step:
                yield from text.collect_batches(chunk_size=step)
            else:
                yield text.collect(engine="streaming")


def _as_text(place: int, kind: pl.DataType) -> pl.Expr:
    """The same spellings as `typed.cell`, in bulk where polars can."""
    import polars as pl

    column = pl.nth(place)
    if kind.is_float():
        return column.cast(pl.String).str.strip_suffix(".0")
    if isinstance(kind, pl.Datetime):
        return column.dt.to_string("%Y-%m-%d %H:%M:%S%.f" + ("%:z" if kind.time_zone else ""))
    if kind.is_nested() or kind in (pl.Binary, pl.Duration, pl.Time):
        return column.map_batches(
            lambda series: pl.Series(list(map(typed.cell, series.to_list())), dtype=pl.String),
            return_dtype=pl.String,
            is_elementwise=True,
        )
    return column.cast(pl.String)


def _type_name(kind: pl.DataType) -> str:
    import polars as pl

    if isinstance(kind, pl.Datetime):
        return f"Datetime({', '.join(filter(None, [kind.time_unit, kind.time_zone]))})"
    return "Categorical" if kind in (pl.Enum, pl.Categorical) else str(kind)


@contextmanager
def _named_errors(format: str) -> Iterator[None]:
    import polars as pl

    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise DamagedError(f"it is not valid {format}, or is cut short ({cause})") from error
