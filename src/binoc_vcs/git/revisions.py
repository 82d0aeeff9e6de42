"""Name commits, and list history and tags."""

import contextlib
import logging
import re
import subprocess
from collections.abc import Iterable
from datetime import UTC, datetime
from fnmatch import fnmatchcase

from binoc_vcs.errors import BinocError
from binoc_vcs.frozen import frozen
from binoc_vcs.git.objects import MissingObjectError, Objects
from binoc_vcs.git.repository import Repository, decode, native

_log = logging.getLogger(__name__)


@frozen
class Commit:
    oid: str
    tree: str
    parents: tuple[str, ...]
    date: str
    """The day of the commit, where it was made."""
    timestamp: str
    author: str
    subject: str

    @property
    def time(self) -> datetime:
        try:
            return datetime.fromisoformat(self.timestamp)
        except ValueError:  # old tools wrote time zones that do not exist
            return datetime.fromisoformat(self.date or "1970-01-01").replace(tzinfo=UTC)


def find(repository: Repository, revision: str, kind: str = "commit") -> str | None:
    """The id of the commit or tree that `revision` names, if it names one."""
    verify = ("rev-parse", "--verify", "--quiet", "--end-of-options")
    if "@{" in revision:
        _warn_if_before_the_reflog(repository, revision)
    if ":" in revision:  # `:/text` and `REV:path` would swallow a suffix
        revision = repository.ask(*verify, revision) or ""
    return repository.ask(*verify, f"{revision}^{{{kind}}}") if revision else None


def _warn_if_before_the_reflog(repository: Repository, revision: str) -> None:
    """git takes the reflog's oldest entry for any earlier date, and says so only on stderr."""
    said = subprocess.run(
        ["git", "rev-parse", "--verify", "--end-of-options", native(revision)],
        cwd=repository.work_tree or repository.git_dir,
        env=repository.environment() | {"LC_ALL": "C"},
        capture_output=True,
    ).stderr
    if start := re.search(r"only goes back to (.*)", decode(said)):
        _log.warning(
            "%s is not the data of that date: this clone's reflog only goes back to %s. "
            "Use --since and --until, which go by the dates of commits.",
            revision,
            start[1],
        )


def resolve(repository: Repository, revision: str, kind: str = "commit") -> str:
    if oid := find(repository, revision, kind):
        return oid
    remedy = (
        "This clone is shallow: run `git fetch --unshallow --tags`."
        if shallow_boundary(repository)
        else "`git log --oneline` and `git tag` list the revisions; paths go after `--`."
    )
    raise BinocError(f"Unknown revision '{revision}'. {remedy}")


def endpoints(repository: Repository, text: str) -> tuple[str, str] | None:
    """The two revisions of `A..B`, `A...B` or `A^!`; None for anything else."""
    if text.endswith(("^!", "^-")):
        return f"{text[:-2]}^", text[:-2]
    dots = "..." if "..." in text else ".."
    if dots not in text or (":" in text and find(repository, text, "object")):
        return None
    left, _, right = (part or "HEAD" for part in text.partition(dots))
    if dots == "..":
        return left, right
    base = repository.ask("merge-base", resolve(repository, left), resolve(repository, right))
    if base is None:
        raise BinocError(f"{left} and {right} share no history. Compare them with {left}..{right}.")
    return abbreviate(repository, base), right


def abbreviate(repository: Repository, oid: str) -> str:
    return repository.text("rev-parse", "--short", oid)


def log(repository: Repository, *selection: str) -> list[Commit]:
    """Commits, newest first. `selection` is ids and options for `git rev-list`."""
    layout = "--format=%H%x00%T%x00%P%x00%cs%x00%cI%x00%aN%x00%s"
    listing = repository.run("rev-list", "--encoding=UTF-8", layout, *selection, "--")
    text = listing.decode("utf-8", "backslashreplace")
    rows = (line.split("\0") for line in text.split("\n") if "\0" in line)
    return [Commit(oid, tree, tuple(up.split()), *rest) for oid, tree, up, *rest in rows]


def messages(repository: Repository, *selection: str) -> list[tuple[str, list[str], str]]:
    """The id, parents and whole message of some commits, each before its parents."""
    options = "--topo-order", "--encoding=UTF-8", "--format=%x00%H %P%n%B%x00"
    records = decode(repository.run("rev-list", *options, *selection, "--")).split("\0")[1::2]
    parts = (record.partition("\n") for record in records)
    return [(ids.split()[0], ids.split()[1:], message) for ids, _, message in parts]


def next_parents(repository: Repository) -> list[str]:
    """The parents that a commit would get now: HEAD, and whatever is being merged."""
    merging = repository.git_path("MERGE_HEAD")
    merged = merging.read_text("ascii").split() if merging.exists() else []
    return [oid for name in ("HEAD", *merged) if (oid := find(repository, name))]


def shallow_boundary(repository: Repository) -> dict[str, str]:
    """Commits that look like roots only because this clone lacks their first parent, by id."""
    listing = repository.common_dir / "shallow"
    cut = listing.read_text("ascii").split() if listing.exists() else []
    objects, boundary = Objects(repository), {}
    for oid in cut:
        with contextlib.suppress(MissingObjectError):
            if parents := objects.commit(oid).parents:
                boundary[oid] = parents[0]
    return boundary


def selection(repository: Repository, text: str) -> list[str]:
    """Arguments for `log`: a range, or all history up to one revision."""
    ends = endpoints(repository, text)
    if ends is None:
        return [resolve(repository, text)]
    return [resolve(repository, ends[1]), f"^{resolve(repository, ends[0])}"]


def tags(repository: Repository, tip: str, pattern: str = "*") -> dict[str, list[str]]:
    """The tags that `tip` can reach, by commit, in version order.

    Of one commit's tags the oldest comes first, and an alias such as `latest` last.
    """
    fields = "refname:strip=2", "creatordate:unix", "objectname", "*objectname", "*objecttype"
    layout = "--format=" + " ".join(f"%({field})" for field in fields)
    listing = repository.text(
        "for-each-ref", "--merged", tip, "--sort=v:refname", layout, "refs/tags"
    )
    found: dict[str, list[str]] = {}
    rank = {}
    for name, made, oid, target, kind in (line.split(" ") for line in listing.splitlines()):
        if fnmatchcase(name, pattern):
            commit = resolve(repository, oid) if kind == "tag" else target or oid
            found.setdefault(commit, []).append(name)
            rank[name] = not any(map(str.isdigit, name)), int(made or 0)
    return {commit: sorted(names, key=rank.__getitem__) for commit, names in found.items()}


def taggers(repository: Repository) -> dict[str, str]:
    """Who made each tag. A lightweight tag does not say, and has an empty name."""
    listing = repository.text(
        "for-each-ref", "--format=%(refname:strip=2)%00%(taggername)", "refs/tags"
    )
    return dict(line.split("\0") for line in listing.split("\n") if line)


def independent(repository: Repository, commits: Iterable[str]) -> list[str]:
    """Those commits that none of the others builds on."""
    return repository.text("merge-base", "--independent", *commits).split()
