"""`git binoc draft`: the changelog entry for what is staged."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from binoc_vcs import atomic
from binoc_vcs.comparison import arguments, rendering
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
    if not changeset.changed:
        return ""
    report = replace(rendering.report([Section(changeset)], comparison.config), embedded=True)
    text = rendering.renderer("markdown")(report)
    saved.parent.mkdir(exist_ok=True)
    atomic.write(saved, encode(text))
    if message:
        summarise(project.repository, message, entries.summary(Section(changeset)))
    return text
