"""Read `.dvc` files, and `dvc.lock` joined with `dvc.yaml`, in every format DVC has had."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.items import UnreadableError
from binoc_vcs.sources.dvc import pipeline
from binoc_vcs.sources.dvc.pipeline import Reader, read_yaml

SUFFIX = ".dvc"
LOCK, STAGES, PARAMS = "dvc.lock", "dvc.yaml", "params.yaml"
_HASH = re.compile(r"[0-9a-f]{32}(\.dir)?")
_ABOUT_CONTENT = ("md5", "hash", "size", "nfiles", "files")
_NOT_NAMES = frozenset(["", ".", ".."])


class ListedFile(NamedTuple):
    """One file of a tracked folder. Its fields mean what those of `DvcOutput` do."""

    path: str
    md5: str | None
    description: str = ""


@frozen
class DvcOutput:
    path: str
    """From the root of the repository."""
    scheme: str
    md5: str | None
    size: int | None = None
    file_count: int | None = None
    files: tuple[ListedFile, ...] | None = None
    """A folder's files, where the pointer lists them itself."""
    remote: str | None = None
    by_path: bool = False
    """Imports and versioned remotes cannot be fetched by hash."""
    undownloaded: bool = False
    """An import that DVC has not yet put in the cache."""
    description: str = ""
    """Without an md5, all that the pointer says of the data, such as a URL and an ETag."""

    @property
    def folder(self) -> bool:
        return self.files is not None or (self.md5 or "").endswith(".dir")


def is_pointer(path: str) -> bool:
    name = posixpath.basename(path)
    return name == LOCK or (name.endswith(SUFFIX) and name != SUFFIX)


def outputs(path: str, read: Reader) -> list[DvcOutput]:
    """The cached outputs of the pointer at `path`. `read` gives any file of its snapshot."""
    folder = posixpath.dirname(path)
    try:
        pointer = read_yaml(read(path))
        if posixpath.basename(path) == LOCK:
            return list(_locked(folder, pointer, read))
        sources = pointer.get("deps") or ()
        base = posixpath.join(folder, pointer.get("wdir", ""))
        return [o for out in pointer["outs"] if (o := _output(base, out, sources))]
    except (KeyError, TypeError, AttributeError, IndexError, ValueError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise UnreadableError(cause) from error


def checked_path(path: str) -> str:
    if not _NOT_NAMES.isdisjoint(path.split("/")):
        raise ValueError(f"'{path}' is not a relative path")
    return path


def checked_hash(md5: str) -> str:
    if not _HASH.fullmatch(md5):
        raise ValueError(f"'{md5}' is not an md5")
    return md5


def _output(base: str, out: Mapping[str, Any], sources: Sequence[Any] = ()) -> DvcOutput | None:
    """None for an output that DVC does not cache. An import has `sources`."""
    path = posixpath.normpath(posixpath.join(base, out["path"]))
    external = "://" in out["path"] or path.partition("/")[0] in ("", "..")
    if external or _uncached(out):
        return None
    undownloaded = len(sources) == 1 and not (out.get("md5") or out.get("files"))
    if undownloaded:  # as in DVC, what is known of the source stands for the output
        out = {**out, **{k: v for k, v in sources[0].items() if k in _ABOUT_CONTENT}}
    files = tuple(map(_listed_file, out.get("files") or ()))
    md5 = checked_hash(out["md5"]) if out.get("md5") else None
    imported = any("repo" in source for source in sources)
    return DvcOutput(
        checked_path(path),
        "md5" if out.get("hash") == "md5" else "md5-dos2unix",
        md5,
        size=int(out["size"]) if out.get("size") else None,
        file_count=int(out["nfiles"]) if out.get("nfiles") else None,
        files=files or None,
        remote=out.get("remote"),
        by_path=imported or bool(files) or "cloud" in out,
        undownloaded=undownloaded,
        description="" if md5 or files else json.dumps([sources, out.get("cloud")]),
    )


def _listed_file(entry: Mapping[str, Any]) -> ListedFile:
    """A versioned remote may know a file by its ETag and version alone."""
    path = checked_path(entry["relpath"])
    if entry.get("md5"):
        return ListedFile(path, checked_hash(entry["md5"]))
    return ListedFile(path, None, json.dumps(entry, sort_keys=True))


def _uncached(options: Mapping[str, Any]) -> bool:
    return str(options.get("cache")).lower() == "false"


def _locked(folder: str, lock: Mapping[str, Any], read: Reader) -> Iterator[DvcOutput]:
    """The lock has the hashes; only `dvc.yaml` knows the folder, the flags and what is stale."""
    stages = read_yaml(read(posixpath.join(folder, STAGES)), f"its {STAGES}", variables=True)
    for name, locked in (lock.get("stages", {}) if "schema" in lock else lock).items():
        group, _, instance = name.partition("@")
        stage = stages.get("stages", {}).get(group)
        if stage is None:
            continue
        body = stage.get("do", stage)
        wdir = body.get("wdir", "")
        if "${" in wdir:
            variables = pipeline.variables_in(folder, [PARAMS, *stages.get("vars", ())], read)
            wdir = pipeline.fill(wdir, variables | pipeline.instance(stage, instance, variables))
        declared: list[tuple[str, Mapping[str, Any]]] = [
            (posixpath.normpath(pipeline.VARIABLE.sub("*", path)), flags or {})
            for section in ("outs", "metrics", "plots")
            for entry in body.get(section) or ()
            for path, flags in (entry if isinstance(entry, dict) else {entry: None}).items()
        ]
        declared.sort(key=lambda entry: "*" in entry[0])
        for out in locked.get("outs") or ():
            flags = next((o for path, o in declared if fnmatchcase(out["path"], path)), {})
            if output := _output(posixpath.join(folder, wdir), {**flags, **out}):
                yield output
