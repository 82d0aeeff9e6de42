"""What the index and the working tree hold that a tree does not."""

import shutil
import stat
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

from binoc_vcs.errors import BinocError
from binoc_vcs.git.objects import TreeEntry
from binoc_vcs.git.repository import Repository, decode, encode


def changes(repository: Repository, tree: str, *, staged: bool) -> Iterator[TreeEntry]:
    """Paths that may differ from `tree`. Mode 0 is a deletion; an empty id an edit on disk."""
    side = ("--cached", "--ita-invisible-in-index") if staged else ()
    options = ("--raw", "-z", "--no-renames", "--ignore-submodules=dirty")
    fields = decode(repository.run("diff-index", *options, *side, tree, "--")).split("\0")
    for record, path in zip(fields[::2], fields[1::2], strict=False):
        _, mode, _, oid, status = record.split()
        if status == "U":
            raise BinocError(f"{path} has merge conflicts. Resolve them and `git add` it first.")
        yield TreeEntry(path, int(mode, 8), oid if oid.strip("0") else "")


def new_dvc_files(repository: Repository) -> list[TreeEntry]:
    """What `dvc add` or `dvc repro` wrote and git does not track yet."""
    if not (repository.root / ".dvc").is_dir() and not repository.run("ls-files", "*/.dvc/config"):
        return []
    patterns = (f":(glob)**/{name}" for name in ("?*.dvc", "dvc.lock", "dvc.yaml"))
    listed = decode(repository.run("ls-files", "-z", "--others", "--exclude-standard", *patterns))
    return [TreeEntry(path, stat.S_IFREG, "") for path in listed.split("\0") if path]


def filtered(repository: Repository, paths: list[str]) -> set[str]:
    """The paths whose bytes git may rewrite on `git add`. LFS files stay as they are."""
    if not paths:
        return set()
    query = ("text", "eol", "crlf", "ident", "working-tree-encoding", "filter")
    stdin = b"".join(encode(path) + b"\0" for path in paths)
    fields = decode(repository.run("check-attr", "-z", "--stdin", *query, stdin=stdin)).split("\0")
    answers = list(zip(fields[::3], fields[2::3], strict=False))
    everything = (repository.config("core.autocrlf") or "false") != "false"
    touched = {p for p, value in answers if everything or value not in ("unspecified", "unset")}
    return touched - {path for path, value in answers if value == "lfs"}


def clean(repository: Repository, path: str, target: IO[bytes]) -> None:
    """Write what `git add` would store for `path`, leaving the repository as it is."""
    with tempfile.TemporaryDirectory(prefix="binoc-") as folder:
        # git keeps CRLF that the index already has, so the trial needs a copy of the index.
        index = Path(folder, "index")
        shutil.copy(repository.index_file or repository.git_dir / "index", index)
        trial = replace(repository, index_file=str(index))
        env = {
            "GIT_OBJECT_DIRECTORY": folder,
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(repository.common_dir / "objects"),
        }
        trial.run("update-index", "--no-split-index", "--add", "--", path, env=env)
        trial.run("cat-file", "blob", f":0:{path}", env=env, stdout=target)
