"""Data that went from git to DVC or back, for tools that are given files and no revisions.

They see only half of such a move, and must not call it new or removed.
"""

from collections.abc import Sequence

from binoc_vcs.changeset import paths
from binoc_vcs.git.repository import Repository, decode
from binoc_vcs.sources.dvc.pointers import SUFFIX

NOTICE = "moved between git and DVC at some point; `git binoc-diff` compares across such a move"


def handed_over(repository: Repository, file: str, *, added: bool) -> bool:
    """Whether a file that came to git or left it has a pointer that once did the opposite."""
    found = _ever(repository, "D" if added else "A", [f"*{SUFFIX}"])
    return any(path + SUFFIX in found for path in (file, *paths.ancestors(file)))


def taken_over(repository: Repository, outputs: Sequence[str], *, added: bool) -> set[str]:
    """Of DVC outputs that came or went: those for which git's own files once did the opposite."""
    tops = {f":(literal){output.partition('/')[0]}" for output in outputs}
    found = _ever(repository, "D" if added else "A", sorted(tops))
    return set(outputs) & {p for file in found for p in (file, *paths.ancestors(file))}


def _ever(repository: Repository, status: str, pathspecs: Sequence[str]) -> set[str]:
    """The files that any commit, or what is staged, added ("A") or deleted ("D")."""
    if not (pathspecs and repository.ask("ls-files", "--", f"*{SUFFIX}/config")):  # no DVC here
        return set()
    query = ("--name-only", "-z", "--no-renames", f"--diff-filter={status}", "--", *pathspecs)
    listed = repository.run("log", "--all", "--format=", *query)
    listed += repository.run("diff", "--cached", *query)
    return set(filter(None, decode(listed).split("\0")))
