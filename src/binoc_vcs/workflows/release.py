"""`git binoc release`: the net change since the last release, written, committed and tagged."""

from __future__ import annotations

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from fnmatch import fnmatchcase
from functools import partial

from binoc_vcs.changeset.model import Changeset
from binoc_vcs.comparison import arguments
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import PREFIX, Comparison
from binoc_vcs.engine.compare import Map
from binoc_vcs.errors import BinocError
from binoc_vcs.frozen import frozen
from binoc_vcs.gate import names
from binoc_vcs.gate.verdict import judge
from binoc_vcs.git import notes, refs, revisions
from binoc_vcs.git.hooks import RELEASING, replaying
from binoc_vcs.history import entries, out_of_scope, store, transaction
from binoc_vcs.history.changelog_file import ChangelogFile
from binoc_vcs.history.journal import Journal, settle
from binoc_vcs.history.lock import changelog_lock
from binoc_vcs.history.steps import UNRELEASED, release_steps, snapshot
from binoc_vcs.history.versions import suggested_step
from binoc_vcs.sdk import Section, words
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.sources.snapshot import Snapshot
from binoc_vcs.workflows import diff

_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_log = logging.getLogger(__name__)


@frozen
class Release:
    text: str
    previous: str = ""
    """The tag that the change is counted from, if there is one."""
    step: str = ""
    """The version step that the change suggests: major, minor or patch, and why."""
    accepted: Sequence[str] = ()
    """A line for each fault that the gate found and that was meant."""
    out_of_scope: str = ""
    """A sentence on the files that changed and that the text leaves out."""


def release(
    project: Project,
    tag: str,
    *,
    dry_run: bool = False,
    allow_incomplete: bool = False,
    accept: Sequence[str] = (),
    executor: Map = map,
) -> Release:
    repository = project.repository
    make = partial(_release, project, tag, dry_run, allow_incomplete, names.given(accept), executor)
    if dry_run:
        if (journal := Journal.left_in(repository)) and RELEASING not in os.environ:
            raise BinocError(
                f"The release {journal.tag} is under way or was interrupted. "
                f"`git binoc release {journal.tag}` finishes it."
            )
        return make()
    if RELEASING in os.environ:
        raise BinocError("A release is under way, and its hooks cannot start another.")
    with changelog_lock(repository):
        if journal := Journal.left_in(repository):
            stands = settle(repository, journal, interrupted=True)
            outcome = "finished" if stands else "undone"
            _log.warning(
                "The release %s had been interrupted, and is now %s.", journal.tag, outcome
            )
            if stands and journal.tag == tag:
                return Release(journal.entry)
        return make()


def _release(
    project: Project,
    tag: str,
    dry_run: bool,
    allow_incomplete: bool,
    accept: frozenset[str],
    executor: Map,
) -> Release:
    head = revisions.resolve(project.repository, "HEAD")
    _refuse_unless_free(project, tag)
    _refuse_unless_committed(project)
    _changelog_without(project, tag)
    unreleased, *earlier = release_steps(project, [head])
    if (base := unreleased.left) is None:
        raise BinocError(
            "This shallow clone lacks the previous release. Run `git fetch --unshallow --tags`."
        )
    changeset = store.comparison(project, base, unreleased.right).changeset(executor)
    notice = "" if changeset.complete else "Incomplete: some data could not be read."
    if notice and not allow_incomplete:
        fault = next(d for d in changeset.diagnostics if d.severity == "error")
        raise BinocError(
            f"{fault.location}: {fault.message}. Or release without it, with --allow-incomplete."
        )
    accepted = _pass_gate(project, base, unreleased.right, accept, executor)
    section = Section(changeset, tag, date.today().isoformat(), notice)
    [entry] = entries.of_sections([section], project.config, releases=True)
    untold = out_of_scope.notice(project, [unreleased], [section])
    if not dry_run:
        file = _changelog_without(project, tag)  # again, as the user may have edited it meanwhile
        plan = transaction.ReleasePlan(
            tag=tag,
            head=head,
            file=file,
            entry=entry,
            older=[step.title for step in earlier],
            summary=entries.opening(section),
            note_for=partial(_note, project, base, changeset, file),
        )
        transaction.publish(project.objects, plan)
    previous = [step.title for step in earlier if step.right.commit == base.commit]
    suggestion = suggested_step(changeset) if previous and changeset.complete else ""
    return Release(entry.text, previous[-1] if previous else "", suggestion, accepted, untold)


def _pass_gate(
    project: Project, base: Snapshot, head: Snapshot, accept: frozenset[str], executor: Map
) -> list[str]:
    """Refuse or warn of the faults in the net change. Returns those that were accepted."""
    change = replace(Comparison.of(project, base, head), data_only=True)
    verdict = judge(project, change, accept=accept, executor=executor)
    # Data that is not at hand was allowed already, or the release would not have come this far.
    verdict.faults = [fault for fault in verdict.faults if not fault.unchecked]
    if verdict.faults:
        faults = "\n".join(map(words.visible, verdict.fault_lines()))
        if any(
            config and config.check.on_release for config in (change.left_config, change.config)
        ):
            how = f" If they are meant, pass --accept {','.join(verdict.acceptable)}."
            raise BinocError(
                f"The gate fails the changes in this release:\n{faults}\n"
                f"Nothing was released.{how if verdict.can_be_accepted else ''}"
            )
        _log.warning(
            "The gate fails the changes in this release:\n%s\n"
            "With check.on_release, such a release is refused.",
            faults,
        )
    return list(verdict.accepted_lines())


def _note(
    project: Project, base: Snapshot, changeset: Changeset, file: ChangelogFile, oid: str
) -> notes.Lines:
    """The note of the release commit. It adds no data, so the changeset holds for it too."""
    commit, compared = revisions.log(project.repository, "--first-parent", "-2", oid)
    right = snapshot(project, commit)
    tagged = store.comparison(project, base, right)
    added = store.comparison(project, snapshot(project, compared), right)
    added = replace(added, pathspec=Pathspec.parse([f":(top,literal,exclude){file.name}"]))
    reconfigured = tagged.settings["config"] != changeset.metadata[PREFIX + "config"]
    described = [side.resources for side in added.described]
    if reconfigured or described[0] != described[1] or added.changeset(identify=False).changed:
        raise BinocError(
            "A hook put changes to the data or the config into the release commit, so nothing "
            "was released. Commit those changes first."
        )
    identity = {PREFIX + "to": f"git:{commit.tree}", PREFIX + "fingerprint": tagged.fingerprint}
    changeset = replace(changeset, metadata={**changeset.metadata, **identity})
    return store.note_lines([] if store.lacks_data(changeset) else [tagged.named(changeset)])


def _refuse_unless_free(project: Project, tag: str) -> None:
    repository, pattern = project.repository, project.config.history.release_tags
    valid = repository.ask("check-ref-format", f"refs/tags/{tag}") is not None
    if not valid or tag.startswith("-") or tag == UNRELEASED:
        raise BinocError(f"'{tag}' cannot be a tag. Choose a name such as v1.2.0.")
    if refs.value(repository, f"refs/tags/{tag}"):
        raise BinocError(
            f"The tag {tag} exists. Choose another, "
            "or run `git binoc changelog --releases --write`."
        )
    if not fnmatchcase(tag, pattern):
        raise BinocError(
            f"{tag} does not match history.release_tags ('{pattern}'), "
            "so it would not count as a release."
        )


def _refuse_unless_committed(project: Project) -> None:
    repository = project.repository
    if replaying(repository) or any(revisions.find(repository, name) for name in _UNFINISHED):
        raise BinocError("A merge or rebase is under way. Finish it first.")
    for staged in (True, False):
        pending = replace(arguments.of_revisions(project, (), staged=staged), data_only=True)
        nodes = diff.explain(pending, identify=False).root.walk()
        if changed := [node.path for node in nodes if node.summary]:
            raise BinocError(
                f"There are uncommitted data changes in {words.series(changed)}. "
                "Commit or stash them."
            )


def _changelog_without(project: Project, tag: str) -> ChangelogFile:
    file = ChangelogFile.of(project)
    if file.keeps(tag):
        raise BinocError(
            f"{file.path.name} already has a block for {tag}. Delete the block to have it "
            f"written again, or keep it, commit it and run `git tag {tag}`."
        )
    return file
