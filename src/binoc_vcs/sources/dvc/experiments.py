"""DVC experiments, which are commits under `refs/exps/BASELINE/NAME`."""

import re

from binoc_vcs.errors import BinocError
from binoc_vcs.git import revisions
from binoc_vcs.git.repository import Repository

_REF = re.compile(r"refs/exps/([0-9a-f]{2})/([0-9a-f]+)/([^/]+)")


def revision(repository: Repository, name: str) -> str:
    """The ref of the experiment called `name`, or `name` itself if git knows it or none is.

    As in DVC, of several experiments with one name, the one that started from HEAD is meant.
    """
    if revisions.find(repository, name, "object"):
        return name
    refs = repository.text("for-each-ref", "--format=%(refname)", "refs/exps").splitlines()
    by_baseline = {
        found[1] + found[2]: ref
        for ref in refs
        if (found := _REF.fullmatch(ref)) and found[3] == name
    }
    if len(by_baseline) < 2:
        return next(iter(by_baseline.values()), name)
    if ref := by_baseline.get(revisions.find(repository, "HEAD") or ""):
        return ref
    raise BinocError(
        f"Several experiments are called '{name}'. Name one of {', '.join(by_baseline.values())}."
    )
