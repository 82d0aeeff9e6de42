"""Run a vector: a folder with `manifest.toml`, `before/`, `after/` and `expected.md`."""

from __future__ import annotations

import shutil
import tempfile
import tomllib
from dataclasses import replace
from difflib import unified_diff
from pathlib import Path

from binoc_vcs.changeset import wire
from binoc_vcs.changeset.model import Changeset
from binoc_vcs.comparison import arguments, rendering
from binoc_vcs.comparison.project import Project
from binoc_vcs.config import load
from binoc_vcs.git.repository import Repository
from binoc_vcs.sdk import Section

_SIDES = ("before", "after")
_ARCHIVES = {".zip": "zip", ".tar": "tar", ".tgz": "gztar"}


def check(vector: Path, *, update: bool = False) -> None:
    manifest = tomllib.loads((vector / "manifest.toml").read_text("utf-8"))
    with tempfile.TemporaryDirectory(prefix="binoc-") as name:
        scratch = Path(name)
        for side in _SIDES:
            _lay_out(vector / side, scratch / side, manifest.get("config"))
        [plain] = arguments.of_paths([scratch / side for side in _SIDES])
        changeset, from_git = plain.changeset(), _through_git(scratch)
    if (changeset.root, changeset.claims) != (from_git.root, from_git.claims):
        trees = [wire.dump_node(found.root) for found in (changeset, from_git)]
        raise AssertionError(f"{vector.name}: folders give {trees[0]}, but git gives {trees[1]}")
    section = Section(replace(changeset, from_snapshot=_SIDES[0], to_snapshot=_SIDES[1]))
    text = rendering.renderer("markdown")(rendering.report([section], plain.config))
    file = vector / "expected.md"
    if update:
        file.write_bytes(text.encode())
    expected = file.read_text("utf-8")
    if text != expected:
        lines = unified_diff(
            expected.splitlines(), text.splitlines(), "expected", "found", lineterm=""
        )
        raise AssertionError("\n".join([f"{vector.name} differs from expected.md", *lines]))
    nodes = {node.path: node for node in changeset.root.walk()}
    for path, wanted in manifest.get("expect", {}).items():
        node = nodes.get(path)
        found = node and {
            "action": node.action,
            "tags": sorted(node.tags),
            **node.details.get("table", {}),
        }
        if not found or any(found.get(field) != value for field, value in wanted.items()):
            raise AssertionError(f"{vector.name}: {path} should have {wanted}, and has {found}")


def _lay_out(source: Path, target: Path, config: str | None) -> None:
    """A folder named like an archive, such as `data.zip/`, is packed into one."""
    target.mkdir()
    if source.exists():
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    for folder in sorted(target.rglob("*"), reverse=True):
        if folder.is_dir() and folder.suffix in _ARCHIVES:
            base = str(target.parent / "packed")
            archive = shutil.make_archive(base, _ARCHIVES[folder.suffix], folder)
            shutil.rmtree(folder)
            Path(archive).rename(folder)
    if config:
        (target / load.FILE).write_text(config, "utf-8")


def _through_git(scratch: Path) -> Changeset:
    store = scratch / "store"
    store.mkdir()
    Repository(store, store, None).run("init", "--bare")
    project, trees = Project.find(store), []
    for side in _SIDES:
        repository = replace(project.repository, index_file=str(scratch / f"{side}.index"))
        env = {"GIT_WORK_TREE": str(scratch / side)}
        repository.run("-c", "core.autocrlf=false", "add", "--all", "--force", env=env)
        trees.append(repository.text("write-tree"))
    return arguments.of_revisions(project, trees).changeset()
