"""Download objects into the cache through DVC's own remotes. The only module that imports dvc."""

from __future__ import annotations

import contextlib
import logging
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from binoc_vcs.errors import BinocError
from binoc_vcs.git.repository import Repository, native
from binoc_vcs.sources.dvc.cache import Cached, ObjectOrigin


def fetch(repository: Repository, items: Iterable[Cached]) -> None:
    """Fetch and verify. An item that is still missing afterwards says why in its remedy."""
    if repository.work_tree is None:
        raise BinocError(
            "DVC cannot fetch into a bare repository. Use a clone with a working tree."
        )
    groups: dict[ObjectOrigin, list[Cached]] = defaultdict(list)
    for item in items:
        groups[item.origin].append(item)
    for origin, wanted in groups.items():
        reason = "the remote does not have it. Ask its author to run `dvc push`"
        with _dvc() as (repo_class, hash_info):
            try:
                # DVC takes the targets of a revision as relative to the current folder.
                with contextlib.chdir(origin.project.root), repo_class() as repo:
                    output = origin.output
                    if output.by_path:
                        target = os.path.relpath(repository.root / native(output.path))
                        at = {"revs": [origin.commit], "workspace": False} if origin.commit else {}
                        repo.fetch(targets=[target], **at)
                    else:
                        hashes = [hash_info(output.scheme, item.md5) for item in wanted]
                        repo.cloud.pull(hashes, remote=output.remote)
            except Exception as error:  # each storage library has exceptions of its own
                reason = str(error).strip().partition("\n")[0] or type(error).__name__
        for item in wanted:
            item.remedy = f"DVC could not fetch the data: {reason}"
            _verify(item)


def _verify(item: Cached) -> None:
    """DVC copies a corrupt object without complaint."""
    if (path := item.present) and not item.matches(path):
        path.unlink()
        item.remedy = "The DVC remote's copy does not match its hash. Push the data again"


@contextlib.contextmanager
def _dvc() -> Iterator[tuple[Any, Any]]:
    """DVC logs to stdout, where it would corrupt our output."""
    with contextlib.redirect_stdout(sys.stderr):
        try:
            from dvc.repo import Repo
            from dvc_data.hashfile.hash_info import HashInfo
        except ImportError as error:
            raise BinocError(
                "--fetch needs DVC. Install binoc-vcs with its `dvc` extra, or run "
                "`pip install dvc` in the same environment."
            ) from error
        for name in ("dvc", "dvc_data", "dvc_objects"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        yield Repo, HashInfo
