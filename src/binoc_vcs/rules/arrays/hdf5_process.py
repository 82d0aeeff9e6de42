"""The child process that `hdf5` asks, and the only user of h5py. It follows no link."""

from __future__ import annotations

import hashlib
import pickle
import signal
import sys
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

import h5py
import numpy as np
from numpy.typing import NDArray

from binoc_vcs.rules.arrays.model import ArrayFile, Box, Variable
from binoc_vcs.rules.faults import is_about_content
from binoc_vcs.sdk import DamagedError, UnsupportedError

_MAX_SECONDS = 20
"""Of CPU time for one object or one block. A sound file needs a hundredth of that."""
_NETCDF_MARKS = ("_NCProperties", "_Netcdf4Dimid", "_Netcdf4Coordinates", "_nc3_strict")
_BOOKKEEPING = (*_NETCDF_MARKS, "DIMENSION_LIST", "REFERENCE_LIST")
_BARE_DIMENSION = b"This is a netCDF dimension but not a netCDF variable"
_NOT_A_COORDINATE = "_nc4_non_coord_"
_NO_NUMPY_TYPE = (TypeError, ValueError)
"""What h5py raises for a type that numpy lacks, such as HDF5's own times."""


def main() -> None:
    while True:  # until the parent's end of the pipe closes
        path, version, method, arguments = pickle.load(sys.stdin.buffer)
        _restart_clock()
        try:
            answer = pickle.dumps(getattr(_opened(path, version), method)(*arguments))
        except Exception as error:
            answer = pickle.dumps(_diagnosed(error))
        sys.stdout.buffer.write(answer)
        sys.stdout.buffer.flush()


@lru_cache(maxsize=2)
def _opened(path: Path, version: object) -> _Walk:
    """`version` tells a file from a later one at the same path."""
    return _Walk(h5py.File(path, "r", locking=False))


def _restart_clock() -> None:
    """The signal has no handler, so it ends the process even within the library."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, _MAX_SECONDS)


def _diagnosed(error: Exception) -> Exception:
    if isinstance(error, MemoryError):
        return DamagedError("the HDF5 file is corrupt (a length in it is impossible)")
    if not is_about_content(error):
        return error
    if "already open for write" in str(error):
        return UnsupportedError("the HDF5 file is marked as being written")
    if "signature not found" in str(error):
        return DamagedError("it is not an HDF5 or NetCDF file")
    return DamagedError(f"the HDF5 file is corrupt or cut short ({error})")


class _Walk:
    """Everything that a file's hard links lead to."""

    def __init__(self, file: Any) -> None:
        self.file = file
        self.datasets: dict[str, Any] = {}
        self.variables: dict[str, Variable] = {}
        self.groups: dict[str, dict[str, Any]] = {}
        self.links: dict[str, str] = {}
        self.read_whole = not file.userblock_size
        self.is_netcdf = False
        self.paths = {file["/"].id: ""}
        found = [("", file["/"])]
        for path, member in found:
            found += self._members(path, member) if isinstance(member, h5py.Group) else ()
        for path, member in found:
            _restart_clock()
            if isinstance(member, h5py.Dataset):
                self._add(path, member)
            else:
                self.groups[path] = self._attributes(member)

    def contents(self) -> ArrayFile:
        """The parent gives each variable its `read` and `digest`."""
        format = "NetCDF-4" if self.is_netcdf else "HDF5"
        return ArrayFile(format, self.variables, self.groups, self.links, self.read_whole)

    def read(self, name: str, box: Box) -> NDArray[Any]:
        dataset = self.datasets[name]
        block = dataset[box or ...]
        if dataset.dtype.kind == "O" and not box and np.shape(block):
            block = np.fromiter([block], object).reshape(())
        found: NDArray[Any] = self._plain(np.asarray(block))
        return found

    def digest(self, name: str) -> str:
        """A hash of a variable's chunks, as they are stored."""
        running, dataset, starts = hashlib.sha256(), self.datasets[name].id, list[Any]()
        dataset.chunk_iter(lambda chunk: starts.append(chunk.chunk_offset))
        for start in starts:
            _restart_clock()
            running.update(f"{start}".encode() + dataset.read_direct_chunk(start)[1])
        return running.hexdigest()

    def _members(self, path: str, group: Any) -> Iterator[tuple[str, Any]]:
        for name in sorted(group, key=_text):
            _restart_clock()
            inner = f"{path}/{_text(name).removeprefix(_NOT_A_COORDINATE)}".removeprefix("/")
            raw = name if isinstance(name, bytes) else name.encode()
            if group.id.links.get_info(raw).type != h5py.h5l.TYPE_HARD:
                target = group.id.links.get_val(raw)
                self.links[inner] = ":".join(map(_text, np.atleast_1d(target)))
            elif (member := group[name]).id in self.paths:
                self.links[inner] = f"/{self.paths[member.id]}"
            else:
                self.paths[member.id] = inner
                yield inner, member

    def _add(self, path: str, dataset: Any) -> None:
        attributes, settings = self._attributes(dataset), dataset.id.get_create_plist()
        is_scale = attributes.get("CLASS") == b"DIMENSION_SCALE"
        if is_scale:
            del attributes["CLASS"]
            if _text(attributes.pop("NAME", "")).startswith(_BARE_DIMENSION.decode()):
                return
        if sources := _other_files(settings):
            self.links[path], self.groups[path] = ", ".join(sources), attributes
            self.read_whole = False  # nor is it said which part of them is meant
            return
        filters = [settings.get_filter(n) for n in range(settings.get_nfilters())]
        lacking = [
            f"{_text(name)} {number}".strip()
            for number, _, _, name in filters
            if not h5py.h5z.filter_avail(number)
        ]
        unread = f"it needs the HDF5 filter {lacking[0]}" if lacking else ""
        try:
            dtype = _marked(dataset.dtype)
            if names := h5py.check_enum_dtype(dtype):
                attributes["(enumeration)"] = names
        except _NO_NUMPY_TYPE:
            dtype, unread = np.dtype("V1"), "numpy has no such type"
        self.datasets[path] = dataset
        self.variables[path] = Variable(
            shape=(0,) if dataset.shape is None else dataset.shape,
            dtype=dtype,
            read=cast(Any, None),
            dimensions=(path,) if is_scale and dataset.ndim == 1 else self._dimensions(dataset),
            attributes=attributes,
            chunks=dataset.chunks or (),
            storage={"compression": dataset.compression or "none"},
            unread=unread,
        )

    def _attributes(self, member: Any) -> dict[str, Any]:
        found = {}
        for name in member.attrs:
            self.is_netcdf |= name in _NETCDF_MARKS
            try:
                if name not in _BOOKKEEPING:
                    value = member.attrs[name]
                    found[_text(name)] = "" if isinstance(value, h5py.Empty) else self._plain(value)
            except (*_NO_NUMPY_TYPE, OSError):
                self.read_whole = False
        return found

    def _dimensions(self, dataset: Any) -> tuple[str, ...]:
        """The paths of the dimension scales, or else the labels of the axes."""
        scales = dataset.attrs.get("DIMENSION_LIST", ())
        names = [self._target(each[0]).removeprefix("/") if len(each) else "" for each in scales]
        names = names or list(map(_text, dataset.attrs.get("DIMENSION_LABELS", ())))
        return tuple(names) if all(names) and len(names) == dataset.ndim else ()

    def _plain(self, value: Any) -> Any:
        """With text in place of each object: a string, a reference or a list of any length."""
        if isinstance(value, h5py.Reference):
            return self._target(value)
        if not (isinstance(value, np.ndarray) and value.dtype.hasobject):
            return value
        for name in value.dtype.names or ():
            value[name] = self._plain(value[name])
        if not value.dtype.names:
            texts = (_text(self._plain(each)) for each in value.flat)
            return np.fromiter(texts, object, value.size).reshape(value.shape)
        return value

    def _target(self, reference: Any) -> str:
        target = reference and h5py.h5r.dereference(reference, self.file.id)
        path = f"/{self.paths.get(target, '?')}" if target else ""
        if target and isinstance(reference, h5py.RegionReference):
            region = h5py.h5r.get_region(reference, self.file.id)
            path += f" {region.get_select_bounds()}, {region.get_select_npoints()} values"
        return path


def _other_files(settings: Any) -> list[str]:
    """Where the values of a virtual dataset lie, or of one with external storage."""
    if settings.get_layout() == h5py.h5d.VIRTUAL:
        sources = range(settings.get_virtual_count())
        named = (
            f"{settings.get_virtual_filename(n)}:{settings.get_virtual_dsetname(n)}"
            for n in sources
        )
        return list(dict.fromkeys(named)) or ["nothing"]
    return [_text(settings.get_external(n)[0]) for n in range(settings.get_external_count())]


def _marked(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """A type that tells objects from strings, since both are read as text."""
    is_object = dtype.kind == "O" and not h5py.check_string_dtype(dtype)
    return np.dtype(object, metadata={"sequence": True}) if is_object else dtype


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value.tolist() if isinstance(value, np.ndarray) else value)


if __name__ == "__main__":
    main()
