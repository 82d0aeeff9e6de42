"""`git binoc init`: a commented config, from the data at hand."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path

from binoc_vcs import atomic
from binoc_vcs.changeset import paths
from binoc_vcs.changeset.tags import DAMAGE
from binoc_vcs.comparison.project import Project, config_in
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.config import load, packages
from binoc_vcs.config.model import Config
from binoc_vcs.engine.run import RuleError, Run, contained
from binoc_vcs.engine.trees import child_nodes, root_node
from binoc_vcs.errors import BinocError
from binoc_vcs.gate.suggestions import Suggestion, suggest
from binoc_vcs.sdk import Node, words
from binoc_vcs.sdk.data import TABLE
from binoc_vcs.sources import git
from binoc_vcs.sources.snapshot import EMPTY
from binoc_vcs.tables.proposal import Proposal, propose

_MAX_TABLES = 200
_MAX_LISTED = 20
_TEMPLATE = """\
# How git binoc reads this repository. Every key is optional; `git binoc schema config` has all.
dataset:
  # Without `include`, history covers the data files, which today are:
{found}
  # include: ['data/**']
  # exclude: ['*.log']
  tables:
    # `git binoc check` fails a change that goes over a limit. There are none until you set them.
    # defaults: {{limits: {{rows_removed: 5%}}}}
    # Each key below is unique and never blank today. Keep those that identify a row for good.
    # A label is what reports call a row, beside its key.
    entries:
{entries}
history:
  changelog: CHANGELOG.md
  release_tags: '*'
  values: auto  # keeps DVC, LFS, annexed and encrypted values out of git; or always, or never
check:
  on_release: true  # `release` refuses what `check` fails
  # Without `fail_on`, all damage fails. Today that is:
  # fail_on:
{fail_on}
"""


def init(project: Project) -> tuple[Path, int]:
    """Returns the new file and the number of tables that it gives a key."""
    root = project.repository.root
    path = root / load.FILE
    if path.exists() or path.is_symlink() or config_in(root):
        raise BinocError(
            f"{load.FILE if path.exists() else 'pyproject.toml'} already holds a config. "
            "Edit it, or delete it first."
        )
    now = git.uncommitted(project.objects, staged=False)
    comparison = Comparison(project.objects, EMPTY, now, Config(), data_only=True)
    leaves = list(_leaves(comparison.run, root_node(comparison.sides[1].root, "to")))
    candidates = [node for node in leaves if node.item.name != packages.FILE][:_MAX_TABLES]
    proposed = ((node.path, _proposal(comparison.run, node)) for node in candidates)
    tables = {table: proposal for table, proposal in proposed if proposal}
    found = list(dict.fromkeys(paths.outermost(node.path) for node in leaves))
    listed = found[:_MAX_LISTED] or ["none"]
    if unlisted := found[_MAX_LISTED:]:
        listed.append(f"and {len(unlisted):,} more")
    keys = {table: proposal.key for table, proposal in tables.items()}
    usual = suggest(project, keys)
    entries = [line for table in tables for line in _entry(table, tables[table], usual.get(table))]
    text = _TEMPLATE.format(
        found="\n".join(f"  #   {words.visible(name)}" for name in listed),
        entries="\n".join(f"      {line}" for line in entries or ["# no tables were found"]),
        fail_on="\n".join(f"  #   - {tag}" for tag in DAMAGE),
    )
    atomic.write(path, text.encode())
    return path, sum(map(bool, keys.values()))


def _leaves(run: Run, node: Node) -> Iterator[Node]:
    try:
        children = child_nodes(run, node)
    except RuleError:
        children = None
    if children is None:
        yield node
    for child in children or ():
        yield from _leaves(run, child)


def _proposal(run: Run, node: Node) -> Proposal | None:
    """None unless the node is a table that can be read."""
    try:
        artifact = run.artifact(node, TABLE)
        with contained("init", "parse"):
            return propose(artifact.value) if artifact else None
    except RuleError:
        return None
    finally:
        node.item.release()


def _entry(path: str, proposal: Proposal, usual: Suggestion | None) -> list[str]:
    def quoted(value: object) -> str:
        return words.visible(json.dumps(value, ensure_ascii=False))

    key, label = proposal
    keyless = "no key fits; rows are matched by what they hold"
    if not (key or label or usual):
        return [f"# {words.visible(path)}: {keyless}"]
    pattern = ("" if "/" in path else "/") + re.sub(r"[][*?\\]|^[#!]", r"\\\g<0>", path)
    return [
        f"{quoted(path)}:",
        f"  match: {{source: {{path: {quoted(pattern)}}}}}",
        f"  row_identity: {{columns: {quoted(key)}}}" if key else f"  # {keyless}",
        *([f"  label: {quoted(label)}"] if label else []),
        *([_limits(usual)] if usual else []),
    ]


def _limits(usual: Suggestion) -> str:
    """Without thousands separators, since a comma ends a value in YAML's braces."""
    limits = (f"{name}: {str(limit).replace(',', '')}" for name, limit in usual.limits.items())
    return f"  # limits: {{{', '.join(limits)}}}  # from its last {usual.changes} changes"
