"""`git binoc release`: the net change since the last release, written, committed and tagged."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path

from binoc_vcs import atomic
from binoc_vcs.changeset.model import Changeset
from binoc_vcs.comparison import arguments, rendering
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import PREFIX
from binoc_vcs.engine.compare import Map
from binoc_vcs.errors import BinocError
from binoc_vcs.git import revisions
from binoc_vcs.git.hooks import RELEASING, replaying
from binoc_vcs.git.repository import encode
from binoc_vcs.history import store
from binoc_vcs.history.changelog_file import ChangelogFile
from binoc_vcs.history.steps import UNRELEASED, release_steps, snapshot
from binoc_vcs.history.store import NoteStore
from binoc_vcs.sdk import Section, words
from binoc_vcs.sources.snapshot import Snapshot
from binoc_vcs.workflows import diff

_BREAKING = words.tags(
    "column-removal",
    "column-rename",
    "column-type-change",
    "table-emptied",
    "move",
    "container-reshape",
    "tabular_split",
    "tabular_merge",
    "path-change",
)
_GROWING = words.tags("row-addition", "row-removal", "column-addition")


@dataclass(frozen=True)
class Release:
    text: str
    previous: str
    """The tag that the change is counted from, if there is one."""
    step: str
    """The version step that the change suggests: major, minor or patch, and why."""


def release(
    project: Project,
    tag: str,
    *,
    dry_run: bool = False,
    allow_incomplete: bool = False,
    executor: Map = map,
) -> Release:
    _refuse_unless_ready(project, tag)
    file = ChangelogFile.of(project)
    if file.keeps(tag):
        raise BinocError(
            f"{file.path.name} already has a block for {tag}. Delete the block to have it "
            f"written again, or keep it and run `git tag {tag}`."
        )
    steps = release_steps(project, [revisions.resolve(project.repository, "HEAD")])
    step = replace(steps[0], title=tag, date=date.today().isoformat())
    if step.left is None:
        raise BinocError(
            "This shallow clone lacks the previous release. Run `git fetch --unshallow --tags`."
        )
    changeset = store.comparison(project, step.left, step.right).changeset(executor)
    notice = "" if changeset.complete else "Incomplete: some data could not be read."
    if notice and not allow_incomplete:
        fault = next(d for d in changeset.diagnostics if d.severity == "error")
        raise BinocError(
            f"{fault.location}: {fault.message}. Or release without it, with --allow-incomplete."
        )
    section = Section(changeset, tag, step.date, notice)
    if not dry_run:
        with ExitStack() as undo:
            undo.callback(_restorer(file.path))
            file.write({tag: section}, [tag, *(s.title for s in steps[1:])], releases=True)
            _commit_and_tag(project, file.path, section, undo)
            _record(project, step.left, changeset)
            undo.pop_all()
    previous = [s.title for s in steps[1:] if s.right.commit == step.left.commit]
    suggestion = _suggestion(changeset) if previous and changeset.complete else ""
    return Release(file.text(section, release=True), previous[-1] if previous else "", suggestion)


def _record(project: Project, previous: Snapshot, changeset: Changeset) -> None:
    """The release commit adds only the changelog, so the changeset holds for it too."""
    [commit] = revisions.log(project.repository, "-1", "HEAD")
    tagged = store.comparison(project, previous, snapshot(project, commit))
    identity = {PREFIX + "to": f"git:{commit.tree}", PREFIX + "fingerprint": tagged.fingerprint}
    changeset = replace(changeset, metadata={**changeset.metadata, **identity})
    NoteStore(project).attach([tagged.named(changeset)])


def _refuse_unless_ready(project: Project, tag: str) -> None:
    repository, pattern = project.repository, project.config.history.release_tags
    valid = repository.ask("check-ref-format", f"refs/tags/{tag}") is not None
    if not valid or tag.startswith("-") or tag == UNRELEASED:
        raise BinocError(f"'{tag}' cannot be a tag. Choose a name such as v1.2.0.")
    if repository.ask("rev-parse", "--verify", "--quiet", f"refs/tags/{tag}"):
        raise BinocError(
            f"The tag {tag} exists. Choose another, "
            "or run `git binoc changelog --releases --write`."
        )
    if not fnmatchcase(tag, pattern):
        raise BinocError(
            f"{tag} does not match store.release_tags ('{pattern}'), "
            "so it would not count as a release."
        )
    if replaying(repository) or revisions.find(repository, "MERGE_HEAD"):
        raise BinocError("A merge or rebase is under way. Finish it first.")
    for staged in (True, False):
        pending = replace(arguments.of_revisions(project, (), staged=staged), data_only=True)
        nodes = diff.explain(pending, identify=False).root.walk()
        if changed := [node.path for node in nodes if node.summary]:
            raise BinocError(
                f"There are uncommitted data changes in {words.series(changed)}. "
                "Commit or stash them."
            )


def _commit_and_tag(project: Project, path: Path, section: Section, undo: ExitStack) -> None:
    repository, tag = project.repository, section.title
    head, name = revisions.resolve(repository, "HEAD"), path.relative_to(repository.root).as_posix()

    undo.callback(_restorer(repository.git_path("index")))
    undo.callback(repository.ask, "update-ref", "-m", "git binoc release: undo", "HEAD", head)
    message, only = f"Release {tag}", ("--", f":(literal){name}")
    repository.run("add", *only)
    commit = ("commit", "--only", "--allow-empty", "-m", message, *only)
    repository.run(*commit, env={RELEASING: "1"}, online=True)
    brief = replace(rendering.report([section]), embedded=True, verbosity="summary")
    annotation = encode(f"{message}\n\n{rendering.renderer('markdown')(brief)}")
    repository.run("tag", "--annotate", "--cleanup=whitespace", "-F", "-", tag, stdin=annotation)
    undo.callback(repository.ask, "update-ref", "-d", f"refs/tags/{tag}")


def _restorer(path: Path) -> Callable[[], None]:
    before = path.read_bytes() if path.exists() else None
    return lambda: path.unlink(missing_ok=True) if before is None else atomic.write(path, before)


def _suggestion(changeset: Changeset) -> str:
    nodes = list(changeset.root.walk())
    if any(node.action == "remove" or node.tags & _BREAKING for node in nodes):
        return "major, as a file or column was removed, renamed, retyped or emptied"
    if any(node.action in ("add", "copy") or node.tags & _GROWING for node in nodes):
        return "minor, as there are new files or columns, or rows came or went"
    return "patch, as no file, column or row came or went"
