"""`git binoc install` and `uninstall`. Each yields what it changed, in this repository alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from binoc_vcs import atomic
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import rules_of
from binoc_vcs.errors import BinocError
from binoc_vcs.git.repository import Repository, decode, encode, native
from binoc_vcs.integrations import hooks

_DIFFTOOL = {"difftool.binoc.cmd": 'git binoc difftool -- "$LOCAL" "$REMOTE" "$MERGED"'}
# LFS files keep their `diff=lfs` attribute, and reach the driver under that name.
_DRIVER = dict.fromkeys(
    ("diff.binoc.command", "diff.lfs.command"),
    'command -v git-binoc >/dev/null || { echo "$1 differs (git-binoc is not on PATH)"; exit 0; }; '
    "git binoc driver --",
)
_OURS = "git binoc "
_BEGIN, _END = "# binoc-vcs:begin", "# binoc-vcs:end"
_DRIVER_LINE = re.compile(r'^([^#"\s]\S*)\s(?:.*\s)?(diff=\S+)', re.MULTILINE)
_BLOCK = re.compile(f"{_BEGIN}\n.*?{_END}\n", re.DOTALL)


def install(project: Project, parts: set[str]) -> Iterator[str]:
    repository = project.repository
    if "difftool" in parts:
        yield from _set(repository, _DIFFTOOL)
    if "driver" in parts:
        own_lfs_driver = repository.ask("config", "--get-regexp", r"^diff\.lfs\.")
        settings = {k: v for k, v in _DRIVER.items() if not (own_lfs_driver and "lfs" in k)}
        yield from _set(repository, settings)
        yield from _write_attributes(repository, _attributes(project))
    if parts.intersection(hooks.PARTS):
        yield from hooks.install(repository, parts)


def uninstall(project: Project, parts: set[str]) -> Iterator[str]:
    repository = project.repository
    for part, settings in (("difftool", _DIFFTOOL), ("driver", _DRIVER)):
        for key in settings if part in parts else ():
            if _OURS in (repository.ask("config", "--local", "--get", key) or ""):
                repository.run("config", "--local", "--unset-all", key)
                yield f"Unset {key}"
    if "driver" in parts:
        yield from _write_attributes(repository, "")
    summary = {"commit_message"} if "hooks" in parts else set()
    yield from hooks.uninstall(repository, parts | summary)


def _set(repository: Repository, settings: dict[str, str]) -> Iterator[str]:
    for key, value in settings.items():
        current = repository.ask("config", "--local", "--get", key)
        if current and _OURS not in current:
            raise BinocError(f"{key} is already set to '{current}'. Unset it first.")
        if current != value:
            repository.run("config", "--local", key, value)
            yield f"Set {key}"


def _attributes(project: Project) -> str:
    patterns = (
        p.replace(" ", "[[:space:]]") for p in (*_data_patterns(project), "*.dvc", "dvc.lock")
    )
    lines = [f"{pattern} diff=binoc" for pattern in patterns]
    return "\n".join([_BEGIN, *lines, *_other_drivers(project.repository), _END, ""])


def _data_patterns(project: Project) -> list[str]:
    if (include := project.config.dataset.include) is None:
        rules = rules_of(project.config)
        suffixes = {s for rule in (*rules.expand, *rules.parse) for s in rule.descriptor.suffixes}
        return [f"*{spelling}" for s in sorted(suffixes) for spelling in (s, s.upper())]
    named = [pattern for pattern in include if not pattern.startswith("!")]
    # An attribute pattern does not reach into a folder that it matches.
    folders = (pattern.rstrip("/") for pattern in named)
    return [*named, *(f"{f}/**" if "/" in f else f"**/{f}/**" for f in folders)]


def _other_drivers(repository: Repository) -> Iterator[str]:
    """`info/attributes` outranks `.gitattributes`, so the drivers named there are named again."""
    if repository.work_tree is None:
        return
    listed = decode(repository.run("ls-files", "-z", "--", "*/.gitattributes")).split("\0")
    for name in (".gitattributes", *filter(None, listed)):
        path, folder = repository.work_tree / native(name), name.removesuffix(".gitattributes")
        text = decode(path.read_bytes()) if path.is_file() else ""
        for pattern, driver in _DRIVER_LINE.findall(text):
            anywhere = "**/" if folder and "/" not in pattern else ""
            yield f"{folder}{anywhere}{pattern.lstrip('/') if folder else pattern} {driver}"


def _write_attributes(repository: Repository, block: str) -> Iterator[str]:
    """Our block goes first, so that the user's own lines win."""
    path: Path = repository.git_path("info/attributes")
    before = decode(path.read_bytes()) if path.exists() else ""
    after = block + _BLOCK.sub("", before)
    if after == before:
        return
    if after:
        path.parent.mkdir(exist_ok=True)
        atomic.write(path, encode(after))
    else:
        path.unlink()
    done = "Listed the data files in" if block else "Removed the data files from"
    yield f"{done} .git/info/attributes"
