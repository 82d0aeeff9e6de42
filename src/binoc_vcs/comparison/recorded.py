"""Make a comparison again from what its changeset records of it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from binoc_vcs.changeset.model import Changeset
from binoc_vcs.comparison import arguments
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import PREFIX, Comparison
from binoc_vcs.config import load
from binoc_vcs.errors import BinocError
from binoc_vcs.git import revisions
from binoc_vcs.sources import git
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.sources.snapshot import Snapshot, identities


class OutdatedError(BinocError):
    """The snapshots or the config are no longer those of a changeset."""


def facts(changeset: Changeset) -> dict[str, str]:
    return {key.removeprefix(PREFIX): value for key, value in changeset.metadata.items()}


def with_options(comparison: Comparison, recorded: Mapping[str, str]) -> Comparison:
    """A comparison with the key, the tolerance and the scope that were recorded."""
    if recorded.get("config", comparison.config.fingerprint) != comparison.config.fingerprint:
        raise OutdatedError(
            "The changeset was made under another config. Name that one with --config."
        )
    key, tolerance, specs = options(recorded)
    return replace(
        comparison,
        key=key,
        tolerance=tolerance,
        pathspec=Pathspec.parse(specs),
        data_only=recorded.get("scope") == "data",
    )


def options(recorded: Mapping[str, str]) -> tuple[tuple[str, ...], float | None, tuple[str, ...]]:
    """The key, the tolerance and the pathspecs that the command line gave."""
    try:
        key, specs = (tuple(map(str, json.loads(recorded.get(n, "[]")))) for n in ("key", "paths"))
        return key, float(recorded["tolerance"]) if "tolerance" in recorded else None, specs
    except (ValueError, TypeError) as error:
        raise BinocError("The changeset's record of its options is damaged.") from error


def reopened(
    changeset: Changeset,
    repository: Path | None,
    snapshots: Sequence[str | Path] = (),
    config: Path | None = None,
    fetch: bool = False,
) -> Comparison:
    """The comparison that gave a stored changeset, if its snapshots and config are as they were."""
    recorded = facts(changeset)
    names = changeset.from_snapshot, changeset.to_snapshot
    if not snapshots and recorded.get("from", "").startswith("git:"):
        project = Project.find(repository, fetch=fetch)
        left, right = (
            snapshot(project, name, side, recorded)
            for name, side in zip(names, ("from", "to"), strict=True)
        )
        comparison = Comparison.of(project, left, right, load.from_file(config))
    else:
        if not snapshots and not all(Path(name).exists() for name in names):
            raise BinocError(
                f"{names[0]} and {names[1]} are not both here. Say where they are with --snapshots."
            )
        [comparison] = arguments.of_paths(snapshots or names, config=config)
    comparison = with_options(comparison, recorded)
    for name, side, now in zip(names, ("from", "to"), identities(*comparison.sides), strict=True):
        if recorded.get(side, now) != now:
            raise OutdatedError(
                f"The snapshot {name} has changed since the changeset was made. Compare again."
            )
    return comparison


def snapshot(project: Project, name: str, side: str, recorded: dict[str, str]) -> Snapshot:
    scheme, _, tree = recorded.get(side, "").partition(":")
    if scheme != "git":
        return git.uncommitted(project.objects, staged=name == "staged")
    if not revisions.find(project.repository, tree, "tree"):
        raise BinocError(f"This repository does not have the snapshot {name}. Fetch it first.")
    return git.tree(project.objects, tree, name, recorded.get(f"{side}-commit"))
