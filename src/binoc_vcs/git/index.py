"""What the index and the working tree hold that a tree does not."""

import stat
from collections.abc import Iterator

from binoc_vcs.errors import BinocError
from binoc_vcs.git.objects import TreeEntry
from binoc_vcs.git.repository import Repository, decode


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
