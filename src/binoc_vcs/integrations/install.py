"""`git binoc install` and `uninstall`. Each yields what it changed, in this repository alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import rules_of
from binoc_vcs.errors import BinocError
from binoc_vcs.git.repository import Repository
from binoc_vcs.integrations import attributes, hooks

_DIFFTOOL = {"difftool.binoc.cmd": 'git binoc difftool -- "$LOCAL" "$REMOTE" "$MERGED"'}
# LFS files keep their `diff=lfs` attribute, and reach the driver under that name.
_DRIVER = dict.fromkeys(
    ("diff.binoc.command", "diff.lfs.command"),
    'command -v git-binoc >/dev/null || { echo "$1 differs (git-binoc is not on PATH)"; exit 0; }; '
    "git binoc driver --",
)
# If we fail before writing, git would leave ours without markers, and theirs would be easy to lose.
_MERGE_DRIVER = {
    "merge.binoc.driver": "before=$(git hash-object --no-filters %A); "
    "git binoc merge --path=%P --marker-size=%L -L %X -L %S -L %Y -- %O %A %B && exit 0; "
    'test "$before" = "$(git hash-object --no-filters %A)" || exit 1; '
    "echo %P: left to git\\'s line merge, as git-binoc wrote no result >&2; "
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1"
}
_SETTINGS = {"difftool": _DIFFTOOL, "driver": _DRIVER, "merge_driver": _MERGE_DRIVER}
_MERGED_FORMATS = ("binoc.parse.csv", "binoc.parse.jsonl")
_OURS = "git binoc "


def install(project: Project, parts: set[str]) -> Iterator[str]:
    repository = project.repository
    if "difftool" in parts:
        yield from _set(repository, _DIFFTOOL)
    if "driver" in parts:
        own_lfs_driver = repository.ask("config", "--get-regexp", r"^diff\.lfs\.")
        settings = {k: v for k, v in _DRIVER.items() if not (own_lfs_driver and "lfs" in k)}
        yield from _set(repository, settings)
        patterns = (*_data_patterns(project), "*.dvc", "dvc.lock")
        yield from attributes.DIFF.write(repository, patterns)
    if "merge_driver" in parts:
        yield from _set(repository, _MERGE_DRIVER)
        yield from attributes.MERGE.write(repository, _merged_patterns(project))
    if parts.intersection(hooks.PARTS):
        yield from hooks.install(repository, parts)


def uninstall(project: Project, parts: set[str]) -> Iterator[str]:
    repository = project.repository
    for part, settings in _SETTINGS.items():
        for key in settings if part in parts else ():
            if _OURS in (repository.ask("config", "--local", "--get", key) or ""):
                repository.run("config", "--local", "--unset-all", key)
                yield f"Unset {key}"
    if "driver" in parts:
        yield from attributes.DIFF.write(repository, ())
    if "merge_driver" in parts:
        yield from attributes.MERGE.write(repository, ())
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


def _data_patterns(project: Project) -> list[str]:
    if (include := project.config.dataset.include) is None:
        rules = rules_of(project.config)
        suffixes = {s for rule in (*rules.expand, *rules.parse) for s in rule.descriptor.suffixes}
        return _ending_in(suffixes)
    named = [pattern for pattern in include if not pattern.startswith("!")]
    # An attribute pattern does not reach into a folder that it matches.
    folders = (pattern.rstrip("/") for pattern in named)
    return [*named, *(f"{f}/**" if "/" in f else f"**/{f}/**" for f in folders)]


def _merged_patterns(project: Project) -> list[str]:
    """Delimited text and JSON Lines, and the paths to which the config gives a delimiter."""
    descriptors = (rule.descriptor for rule in rules_of(project.config).parse)
    suffixes = (s for d in descriptors if d.name in _MERGED_FORMATS for s in d.suffixes)
    entries = project.config.dataset.tables.entries.values()
    sources = (entry.match.source for entry in entries if entry.parse.delimiter and entry.match)
    return [*_ending_in(suffixes), *(source.path for source in sources if source and source.path)]


def _ending_in(suffixes: Iterable[str]) -> list[str]:
    return [f"*{spelling}" for s in sorted(suffixes) for spelling in (s, s.upper())]
