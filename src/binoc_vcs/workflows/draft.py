"""`git binoc draft`: the changelog entry for what is staged."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from binoc_vcs import atomic
from binoc_vcs.changeset.statements import only_modes
from binoc_vcs.comparison import arguments
from binoc_vcs.comparison.project import Project
from binoc_vcs.git.repository import encode
from binoc_vcs.history import entries, values
from binoc_vcs.integrations.commit_message import summarise
from binoc_vcs.sdk import Section


def draft(project: Project, message: Path | None = None) -> str:
    """The draft, which is also saved under the git directory. Empty if no data changed."""
    saved = project.repository.git_dir / "binoc" / "draft.md"
    saved.unlink(missing_ok=True)
    staged = arguments.of_revisions(project, (), staged=True)
    config = values.restricted(staged.config, project)
    comparison = replace(staged, config=config, data_only=True, for_history=True)
    changeset = comparison.changeset(identify=False)
    if not changeset.changed or only_modes(changeset):
        return ""
    [entry] = entries.of_sections([Section(changeset)], comparison.config, releases=False)
    saved.parent.mkdir(exist_ok=True)
    atomic.write(saved, encode(entry.text))
    if message:
        summarise(project.repository, message, entries.summary(Section(changeset)))
    return entry.text
