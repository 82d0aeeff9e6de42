"""Git LFS: a pointer stands for an object in the local store."""

import hashlib
import re
import shlex
import subprocess
from functools import cache
from pathlib import Path

from binoc_vcs.git.repository import GitError, Repository
from binoc_vcs.sdk.items import Item
from binoc_vcs.sources.snapshot import UNLISTABLE, Snapshot
from binoc_vcs.sources.stored import Stored, Unknown

_VERSION = b"version https://git-lfs.github.com/spec/v1"
_POINTER = re.compile(rb"\noid sha256:([0-9a-f]{64})\r?\nsize (\d{1,20})\s*$")
_MAX_POINTER = 1024


class LfsFile(Stored):
    pointer: bytes
    place: str

    def places(self) -> list[str]:
        return [self.place]

    def matches(self, path: Path) -> bool:
        with path.open("rb") as stream:
            return f"sha256:{hashlib.file_digest(stream, 'sha256').hexdigest()}" == self.id


def resolve(repository: Repository, snapshot: Snapshot, path: str, item: Item) -> Item | None:
    """The file that `item` points to, if it is a pointer."""
    try:
        small = item.kind == "file" and len(_VERSION) < (item.size() or 0) < _MAX_POINTER
        text = item.read() if small else b""
    except UNLISTABLE:
        return None
    if not text.startswith(_VERSION):
        return None
    if not (found := _POINTER.search(text)):
        return Unknown(item.name, "file", "The Git LFS pointer is damaged. Restore it from git")
    oid = found[1].decode()
    revision = f" origin {shlex.quote(snapshot.name)}" if snapshot.commit else ""
    file = LfsFile(
        item.name,
        f"sha256:{oid}",
        int(found[2]),
        "The data is not in the local Git LFS store. Run again with --fetch, or run "
        f"`git lfs fetch{revision} -I {shlex.quote(path)}`",
    )
    file.place = str(_store(repository) / oid[:2] / oid[2:4] / oid)
    file.pointer, file.executable = text, item.executable
    return file


def fetch(repository: Repository, path: str, file: LfsFile) -> None:
    """Download one object into the store. git-lfs verifies it; on failure the remedy says why."""
    try:
        repository.run(
            *("lfs", "smudge", "--", path),
            stdin=file.pointer,
            online=True,
            env={"GIT_LFS_SKIP_SMUDGE": "0"},
            stdout=subprocess.DEVNULL,
        )
    except GitError as error:
        lines = str(error).splitlines()
        cause = next((line for line in lines if "rror" in line), lines[0])
        installed = "not a git command" not in str(error)
        file.remedy = f"Git LFS could not fetch the data: {cause}" if installed else _INSTALL


_INSTALL = "Fetching the data needs Git LFS. Install git-lfs, then run again with --fetch"


@cache
def _store(repository: Repository) -> Path:
    return repository.common_dir / (repository.config("lfs.storage") or "lfs") / "objects"
