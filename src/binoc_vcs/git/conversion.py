"""Have git convert content as `git add` and `git checkout` would, and leave no trace.

Only git starts a filter, and it starts none that the user's config does not define.
"""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from binoc_vcs.git.repository import GitError, Repository, decode, encode, native

ATTRIBUTES_FILE = ".gitattributes"
STORES = ("lfs", "annex")
"""These filters write to a store or use the network. We read their stores, and never run them."""
_CONVERTING = ("text", "eol", "crlf", "ident", "working-tree-encoding", "filter")
_NO_VALUE = ("unspecified", "unset")
_SCRATCH_CONFIG = {
    "core.splitIndex": "false",  # writing a split index expires the user's shared one
    "core.sparseCheckout": "false",
    "core.fsmonitor": "",
    "core.hooksPath": os.devnull,
    "core.safecrlf": "false",
    **{f"filter.annex.{key}": "" for key in ("clean", "process", "required")},
}


def may_convert(repository: Repository, paths: Sequence[str]) -> set[str]:
    """The working-tree files whose bytes `git add` may rewrite, other than into a store."""
    if not paths:
        return set()
    answers = _attributes(repository, paths, _CONVERTING)
    autocrlf = repository.content_config.get("core.autocrlf", "false") != "false"
    converted = set(paths) if autocrlf else {p for p, _, value in answers if value not in STORES}
    return converted - {path for path, _, value in answers if value == "lfs"}


def filters(
    repository: Repository, paths: Sequence[str], attribute_files: Mapping[str, str] | None = None
) -> dict[str, str]:
    """The filter of each path that has one, under the attributes of the working tree.

    `attribute_files` stands in for the working tree: the blob of each `.gitattributes`, by path.
    """
    if attribute_files is None:
        answers = _attributes(repository, paths, ["filter"])
    else:
        entries = (f"100644 {oid}\t{path}\0" for path, oid in attribute_files.items())
        with _scratch(repository, encode("".join(entries))) as scratch:
            answers = _attributes(scratch, paths, ["--cached", "filter"])
    return {path: name for path, _, name in answers if name not in ("set", *STORES)}


def personal_attributes(repository: Repository) -> bytes:
    """The text of the attribute files that belong to this clone or this user."""
    home = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    own = repository.content_config.get("core.attributesfile") or f"{home}/git/attributes"
    start = repository.work_tree or repository.git_dir
    files = repository.common_dir / "info/attributes", start / os.path.expanduser(native(own))  # noqa: PTH111
    return b"\n".join(file.read_bytes() for file in files if os.access(file, os.R_OK))


def clean(repository: Repository, path: str, target: IO[bytes]) -> None:
    """Write what `git add` would store for a working-tree file."""
    # git keeps the CRLF of a file that the index has with CRLF, so the trial needs that entry.
    # The entry comes without its timestamps, and so git reads the file however new it is.
    wanted = f":(literal){path}", f":(glob)**/{ATTRIBUTES_FILE}"
    entries = repository.run("ls-files", "--stage", "-z", "--", *wanted)
    with _scratch(repository, entries) as scratch:
        scratch.run("update-index", "--add", "--", path)
        scratch.run("cat-file", "blob", f":0:{path}", stdout=target)


def smudge(
    repository: Repository, path: str, name: str, stored: str | Path, target: IO[bytes]
) -> None:
    """Write what a checkout through the filter `name` makes of a blob, or of a file's bytes."""
    with _scratch(repository) as scratch:
        # An old path may have left today's attributes. This file counts where they are silent.
        fallback = scratch.folder / "attributes"
        fallback.write_bytes(encode(f"* filter={name}\n"))
        scratch.config |= {
            "core.attributesFile": decode(os.fsencode(fallback)),
            "core.autocrlf": "false",
            f"filter.{name}.required": "true",  # else a failure gives the stored bytes
        }
        if [found for *_, found in _attributes(scratch, [path], ["filter"])] != [name]:
            raise GitError("today's attributes do not give this path that filter")
        if isinstance(stored, Path):
            file = decode(os.fsencode(stored))
            stored = decode(scratch.run("hash-object", "-w", "--no-filters", "--", file)).strip()
        scratch.run("cat-file", "--filters", f"--path={path}", stored, stdout=target)


@dataclass
class _Scratch:
    """The repository with an index and a place for new objects that are thrown away."""

    repository: Repository
    folder: Path
    config: dict[str, str]

    def run(self, *args: str, **options: Any) -> bytes:
        env = {"GIT_OBJECT_DIRECTORY": str(self.folder)}
        return self.repository.run(*args, env=env, config=self.config, **options)


@contextmanager
def _scratch(repository: Repository, entries: bytes = b"") -> Iterator[_Scratch]:
    """`entries` fills the index, in the format of `git update-index -z --index-info`."""
    with tempfile.TemporaryDirectory(prefix="binoc-") as name:
        folder = Path(name)
        objects = os.environ.get("GIT_OBJECT_DIRECTORY") or repository.common_dir / "objects"
        (folder / "info").mkdir()
        (folder / "info/alternates").write_bytes(os.fsencode(Path(objects).absolute()) + b"\n")
        trial = replace(repository, index_file=str(folder / "index"))
        scratch = _Scratch(trial, folder, dict(_SCRATCH_CONFIG))
        if entries:
            scratch.run("update-index", "-z", "--index-info", stdin=entries)
        yield scratch


def _attributes(
    git: Repository | _Scratch, paths: Sequence[str], query: Sequence[str]
) -> list[tuple[str, str, str]]:
    """The path, name and value of each attribute that is set."""
    stdin = b"".join(encode(path) + b"\0" for path in paths)
    fields = decode(git.run("check-attr", "-z", "--stdin", *query, stdin=stdin)).split("\0")
    answers = zip(fields[::3], fields[1::3], fields[2::3], strict=False)
    return [answer for answer in answers if answer[2] not in _NO_VALUE]
