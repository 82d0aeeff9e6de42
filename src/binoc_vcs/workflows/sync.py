"""`git binoc sync`."""

from __future__ import annotations

from binoc_vcs.comparison.project import Project
from binoc_vcs.errors import BinocError
from binoc_vcs.git import notes_sync


def sync(project: Project, remote: str | None) -> tuple[str, bool, bool]:
    """The remote that was used, and whether notes were received and sent."""
    repository = project.repository
    remotes = repository.text("remote").split()
    if remote is None:
        branch = repository.ask("symbolic-ref", "--short", "HEAD")
        choices = (repository.config(f"branch.{branch}.remote"), "origin", *remotes[:1])
        remote = next((name for name in choices if name in remotes), None)
    if remote is None:
        raise BinocError("This repository has no remote. Add one with `git remote add`.")
    return remote, *notes_sync.sync(project.objects, remote)
