"""Read `.dvc` files, and `dvc.lock` joined with `dvc.yaml`, in every format DVC has had."""

from __future__ import annotations

import itertools
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from binoc_vcs.sdk.items import UnreadableError

SUFFIX = ".dvc"
LOCK, STAGES, PARAMS = "dvc.lock", "dvc.yaml", "params.yaml"
_HASH = re.compile(r"[0-9a-f]{32}(\.dir)?")
_NOT_NAMES = frozenset(["", ".", ".."])
_VARIABLE = re.compile(r"\$\{\s*([^}]*?)\s*\}")
Reader = Callable[[str], bytes | None]


@dataclass(frozen=True)
class Output:
    path: str
    """From the root of the repository."""
    scheme: str
    md5: str | None
    size: int | None = None
    file_count: int | None = None
    files: tuple[tuple[str, str], ...] | None = None
    """Relative path and md5, where the pointer lists a folder's files itself."""
    remote: str | None = None
    by_path: bool = False
    """Imports and versioned remotes cannot be fetched by hash."""

    @property
    def folder(self) -> bool:
        return self.files is not None or (self.md5 or "").endswith(".dir")


def is_pointer(path: str) -> bool:
    name = posixpath.basename(path)
    return name == LOCK or (name.endswith(SUFFIX) and name != SUFFIX)


def outputs(path: str, read: Reader) -> list[Output]:
    """The cached outputs of the pointer at `path`. `read` gives any file of its snapshot."""
    folder = posixpath.dirname(path)
    try:
        pointer = _yaml(read(path))
        if posixpath.basename(path) == LOCK:
            return list(_locked(folder, pointer, read))
        imported = any("repo" in dep for dep in pointer.get("deps") or ())
        base = posixpath.join(folder, pointer.get("wdir", ""))
        return [o for out in pointer["outs"] if (o := _output(base, out, imported=imported))]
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


def _yaml(data: bytes | None, name: str = "it") -> Any:
    """Every scalar stays text: DVC writes `path: no` and `path: 12:30` without quotes."""
    import yaml

    try:
        return yaml.load(data or b"", getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or {}
    except yaml.YAMLError as error:
        raise ValueError(f"{name} is not valid YAML") from error


def _output(base: str, out: Mapping[str, Any], *, imported: bool = False) -> Output | None:
    path = posixpath.normpath(posixpath.join(base, out["path"]))
    external = "://" in out["path"] or path.partition("/")[0] in ("", "..")
    if external or _uncached(out):
        return None
    files = out.get("files") and tuple(
        (checked_path(file["relpath"]), checked_hash(file["md5"])) for file in out["files"]
    )
    return Output(
        checked_path(path),
        "md5" if out.get("hash") == "md5" else "md5-dos2unix",
        checked_hash(out["md5"]) if out.get("md5") else None,
        size=int(out["size"]) if out.get("size") else None,
        file_count=int(out["nfiles"]) if out.get("nfiles") else None,
        files=files or None,
        remote=out.get("remote"),
        by_path=imported or bool(files) or "cloud" in out,
    )


def _uncached(options: Mapping[str, Any]) -> bool:
    return str(options.get("cache")).lower() == "false"


def _locked(folder: str, lock: Mapping[str, Any], read: Reader) -> Iterator[Output]:
    """The lock has the hashes; only `dvc.yaml` knows the folder, the flags and what is stale."""
    pipeline = _yaml(read(posixpath.join(folder, STAGES)), f"its {STAGES}")
    for name, locked in (lock.get("stages", {}) if "schema" in lock else lock).items():
        group, _, instance = name.partition("@")
        stage = pipeline.get("stages", {}).get(group)
        if stage is None:
            continue
        body = stage.get("do", stage)
        wdir = body.get("wdir", "")
        if "${" in wdir:
            variables = _variables(folder, pipeline, read)
            wdir = _fill(wdir, variables | _instance(stage, instance, variables))
        declared: list[tuple[str, Mapping[str, Any]]] = [
            (posixpath.normpath(_VARIABLE.sub("*", path)), flags or {})
            for section in ("outs", "metrics", "plots")
            for entry in body.get(section) or ()
            for path, flags in (entry if isinstance(entry, dict) else {entry: None}).items()
        ]
        declared.sort(key=lambda entry: "*" in entry[0])
        for out in locked.get("outs") or ():
            flags = next((o for path, o in declared if fnmatchcase(out["path"], path)), {})
            if output := _output(posixpath.join(folder, wdir), {**flags, **out}):
                yield output


def _variables(folder: str, pipeline: Mapping[str, Any], read: Reader) -> dict[str, Any]:
    variables: dict[str, Any] = {}
    for source in (PARAMS, *pipeline.get("vars", ())):
        if isinstance(source, str):
            file = posixpath.normpath(posixpath.join(folder, source.partition(":")[0]))
            source = _yaml(read(file), file)
        variables |= source
    return variables


def _instance(stage: Mapping[str, Any], name: str, variables: Mapping[str, Any]) -> dict[str, Any]:
    """The `item` and `key` of one instance of a foreach or matrix stage."""

    def labelled(values: Any, prefix: str = "") -> dict[str, Any]:
        if isinstance(values, str):
            values = _lookup(_VARIABLE.sub(r"\1", values), variables)
        if isinstance(values, dict):
            return values
        plain = all(isinstance(value, str) for value in values)
        return {(v if plain else f"{prefix}{n}"): v for n, v in enumerate(values)}

    if "foreach" in stage:
        return {"key": name, "item": labelled(stage["foreach"])[name]}
    axes = {axis: labelled(values, axis) for axis, values in stage.get("matrix", {}).items()}
    for labels in itertools.product(*axes.values()):
        if "-".join(labels) == name:
            item = {axis: axes[axis][label] for axis, label in zip(axes, labels, strict=True)}
            return {"key": name, "item": item}
    return {}


def _fill(template: str, variables: Mapping[str, Any]) -> str:
    return _VARIABLE.sub(lambda found: _lookup(found[1], variables), template)


def _lookup(name: str, variables: Any) -> Any:
    for step in re.findall(r"[^.[\]]+", name):
        variables = variables[int(step) if isinstance(variables, list) else step]
    return variables
