"""Git hooks for people without the pre-commit framework. A hook that was there keeps running."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from binoc_vcs import atomic
from binoc_vcs.errors import BinocError
from binoc_vcs.git.hooks import RELEASING, replaying
from binoc_vcs.git.repository import Repository
from binoc_vcs.integrations.commit_message import HEADING, MESSAGE_SOURCE

_MERGED = "ORIG_HEAD..HEAD"
_GATE = """\
command -v git-binoc >/dev/null || {
    echo "The data gate cannot run, as git-binoc is not on PATH. --no-verify skips it." >&2
    exit 1
}
git binoc check --staged --message "$1" || exit"""
PARTS = {
    "hooks": {
        "pre-commit": "git binoc draft",
        "post-commit": "git binoc record --hook",
        "post-merge": f"git binoc record --hook {_MERGED}",
    },
    "commit_message": {
        "prepare-commit-msg": f'{MESSAGE_SOURCE}="$2" git binoc draft --message "$1"',
        "commit-msg": f"""\
# Leaving the editor without a message aborts a commit, and the summary must not prevent that.
if [ "$(git stripspace --strip-comments <"$1" | head -n 1)" = "{HEADING}" ]; then
    echo "Aborting commit: the message has only the data summary, and no subject." >&2
    exit 1
fi""",
    },
    "gate": {"commit-msg": _GATE},  # the first hook that can read a trailer
}
"""What can be installed, and the command that each part adds to a hook. Parts may share a hook."""
_NAMES = list(dict.fromkeys(name for commands in PARTS.values() for name in commands))
_MARK = "# Installed by binoc-vcs."
_EARLIER = ".before-binoc"
_SCRIPT = """\
#!/bin/sh
{mark} `git binoc uninstall {options}` removes it.
here=$(cd "$(dirname "$0")" && pwd)
earlier="$here/{name}{earlier}"
# The pre-commit framework must not be started again by a hook that it is running.
[ -n "$PRE_COMMIT_RUNNING_LEGACY" ] && grep -qs hook-impl "$earlier" && earlier=
if [ -x "$earlier" ]; then (
    # A hook may go by its own name and place, so it runs in a twin of this folder, made of links.
    twin=$(mktemp -d "$here.XXXXXX") || exec "$earlier" "$@"
    trap 'rm -rf "$twin"' EXIT
    trap 'exit 130' INT TERM
    echo '*' >"$twin/.gitignore"
    ln -s "$here"/* "$here"/.[!.]* "$twin" 2>/dev/null
    ln -sf "$earlier" "$twin/{name}"
    "$twin/{name}" "$@"
) || exit; fi
{commands}
exit 0
"""
_WHEN_CONVENIENT = """\
for replay in rebase-merge rebase-apply sequencer; do
    [ -d "$(git rev-parse --git-path $replay)" ] && exit 0
done
command -v git-binoc >/dev/null || exit 0"""
"""The gate comes before these lines, as it runs during a rebase too and is never skipped."""


def script(name: str, parts: Collection[str]) -> str:
    """The hook of a name, doing what some parts do there."""
    gate = [_GATE] if "gate" in parts else []
    others = [PARTS[part][name] for part in PARTS if part in parts and part != "gate"]
    commands = "\n".join([*gate, *([_WHEN_CONVENIENT, *others] if others else [])])
    options = " ".join(["--hooks"] * bool(others) + ["--gate"] * bool(gate))
    return _SCRIPT.format(
        mark=_MARK, options=options, name=name, earlier=_EARLIER, commands=commands
    )


def stand_back(repository: Repository) -> bool:
    """Whether drafting and recording should be skipped: in a rebase, or in a release's commit."""
    return RELEASING in os.environ or replaying(repository)


def new_commits() -> str:
    """What a hook that names no revision should record: all that a merge brought, or else HEAD."""
    # The pre-commit framework sets this in the post-merge stage alone, to 0 or 1.
    return _MERGED if "PRE_COMMIT_IS_SQUASH_MERGE" in os.environ else "HEAD"


def install(repository: Repository, parts: Collection[str]) -> Iterator[str]:
    scope = repository.ask("config", "--show-scope", "--get", "core.hooksPath") or ""
    if scope.startswith(("global", "system")):
        raise BinocError(
            "core.hooksPath is shared by all your repositories, so no hook was installed. "
            "Set it for this one: `git config core.hooksPath .git/hooks`."
        )
    folder = repository.git_path("hooks")
    folder.mkdir(parents=True, exist_ok=True)
    for name in _NAMES:
        if not (wanted := _parts_of(name).intersection(parts)):
            continue
        ours = _ours(folder, name)
        text = script(name, wanted | _parts_in(ours, name)).encode()
        hook, earlier = ours or folder / name, folder / (name + _EARLIER)
        if ours:
            if hook.read_bytes() == text:
                continue
        elif hook.exists() or hook.is_symlink():
            if earlier.exists():
                raise BinocError(f"Both {hook} and {earlier} exist. Merge them into the first.")
            hook.rename(earlier)
            yield f"Kept the existing {name} hook as {earlier.name}; it runs first"
        _write(hook, text)
        yield f"Installed the {name} hook" + (", which runs the gate" if "gate" in wanted else "")


def has_gate(repository: Repository) -> bool:
    [name] = PARTS["gate"]
    return "gate" in _parts_in(_ours(repository.git_path("hooks"), name), name)


def uninstall(repository: Repository, parts: Collection[str]) -> Iterator[str]:
    folder = repository.git_path("hooks")
    for name in _NAMES:
        hook = _ours(folder, name)
        present = _parts_in(hook, name)
        if not hook or present.isdisjoint(parts):
            continue
        if remaining := present.difference(parts):
            _write(hook, script(name, remaining).encode())
            yield f"Removed the {'gate' if 'gate' in parts else 'summary'} from the {name} hook"
            continue
        hook.unlink()
        yield f"Removed the {name} hook"
        if (earlier := folder / (name + _EARLIER)).exists() or earlier.is_symlink():
            earlier.rename(hook)
            yield f"Restored the earlier {name} hook"
    drafts = repository.git_dir / "binoc"
    if "hooks" in parts and drafts.is_dir():
        (drafts / "draft.md").unlink(missing_ok=True)
        if not any(drafts.iterdir()):
            drafts.rmdir()


def _ours(folder: Path, name: str) -> Path | None:
    """Our script for a hook, if installed. The pre-commit framework renames it to NAME.legacy."""
    paths = (folder / name, folder / f"{name}.legacy")
    marked = (path for path in paths if path.is_file() and _MARK.encode() in path.read_bytes())
    return next(marked, None)


def _parts_of(name: str) -> set[str]:
    """The parts that use a hook."""
    return {part for part, commands in PARTS.items() if name in commands}


def _parts_in(hook: Path | None, name: str) -> set[str]:
    """The parts that our script has now. One that was edited has all but the gate."""
    if hook is None:
        return set()
    text, possible = hook.read_text("utf-8", "replace"), _parts_of(name)
    return {part for part in possible if PARTS[part][name] in text} or possible - {"gate"}


def _write(hook: Path, text: bytes) -> None:
    atomic.write(hook, text)
    hook.chmod(0o755)
