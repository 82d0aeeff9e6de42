"""The parser and the writer. numpy loads only when there is an array to read."""

from __future__ import annotations

from typing import TYPE_CHECKING

from binoc_vcs.rules import extras
from binoc_vcs.rules.expand.members import budget_for
from binoc_vcs.rules.expand.zip import Zip
from binoc_vcs.sdk import (
    Artifact,
    Context,
    Descriptor,
    Explanation,
    Extracted,
    Node,
    Pair,
    UnsupportedError,
)
from binoc_vcs.sdk.data import table_settings

if TYPE_CHECKING:
    from binoc_vcs.rules.arrays.model import ArrayFile
    from binoc_vcs.rules.arrays.variables import Versions

ARRAYS = "binoc.arrays.v1"
"""The value is an `ArrayFile`."""
_SUFFIXES = (".npy", ".npz", ".h5", ".hdf5", ".hdf", ".he5", ".h5ad", ".nc", ".nc4")
_HDF4 = b"\x0e\x03\x13\x01"


class Arrays:
    descriptor = Descriptor(
        name="binoc.parse.arrays", suffixes=_SUFFIXES, formats=(ARRAYS,), data=True
    )

    def parse(self, node: Node, context: Context) -> Artifact:
        file = _read(node, context)
        declared = sum(v.size * v.dtype.itemsize for v in file.variables.values())
        if declared > (node.item.size() or 0):  # a tiny file can declare a vast array
            budget_for(node, context).check(declared, "max_archive_total_bytes")
        return Artifact(ARRAYS, self.descriptor.name, file)


class ArrayWriter:
    descriptor = Descriptor(
        name="binoc.write.arrays", formats=(ARRAYS,), aspects=("cells_changed",)
    )

    def write(self, pair: Pair, context: Context) -> Explanation:
        from binoc_vcs.rules.arrays import story

        if versions := _versions(pair, context):
            return story.explain(versions, shown=context.shows_values(pair))
        return story.alone(pair, _files(pair, context)[0])

    def extract(self, pair: Pair, aspect: str, context: Context) -> Extracted | None:
        from binoc_vcs.rules.arrays import story

        versions = _versions(pair, context)
        return story.changed_values(versions) if versions else None


def _read(node: Node, context: Context) -> ArrayFile:
    from binoc_vcs.rules.arrays import hdf5, netcdf3, npy

    item = node.item
    if item.name.lower().endswith(".npy"):
        return npy.read_npy(item)
    if item.name.lower().endswith(".npz"):
        return npy.read_npz(Zip().expand(node, context))
    with item.open() as stream:
        start = stream.read(len(_HDF4))
    if start in netcdf3.SIGNATURES:
        return netcdf3.read(item)
    if start == _HDF4:
        raise UnsupportedError("it is HDF4. Convert it with h4toh5")
    extras.require("arrays", "HDF5 and NetCDF-4 files")
    return hdf5.read(item)


def _files(pair: Pair, context: Context) -> list[ArrayFile]:
    return [found.value for node in pair.nodes if (found := context.artifact(node, ARRAYS))]


def _versions(pair: Pair, context: Context) -> Versions | None:
    from binoc_vcs.rules.arrays.variables import Versions

    if len(files := _files(pair, context)) < 2:
        return None
    return Versions(files[0], files[1], table_settings(pair.node, context).tolerance)
