"""Git LFS: a pointer stands for an object in the local store."""

import hashlib
import re
import shlex
import subprocess
from pathlib import Path

from binoc_vcs.git.repository import GitError, Repository, native
from binoc_vcs.sources.snapshot import Snapshot
from binoc_vcs.sources.stored import Stored, Unknown

_VERSION = b"version https://git-lfs.github.com/spec/v1"
_POINTER = re.compile(rb"\noid sha256:([0-9a-f]{64})\r?\nsize (\d{1,20})\s*$")
_INSTALL = "Fetching the data needs Git LFS. Install git-lfs, then run again with --fetch"


class LfsFile(Stored):
    pointer: bytes
    place: str

    def places(self) -> list[str]:
        return [self.place]

    def matches(self, path: Path) -> bool:
        with path.open("rb") as stream:
            return f"sha256:{hashlib.file_digest(stream, 'sha256').hexdigest()}" == self.id


def is_pointer(text: bytes) -> bool:
    return text.startswith(_VERSION)


def resolve(repository: Repository, snapshot: Snapshot, path: str, text: bytes) -> Stored | None:
    """The file that the text at `path` points to, if it is a pointer."""
    if not is_pointer(text):
        return None
    name = path.rpartition("/")[2]
    if not (found := _POINTER.search(text)):
        return Unknown(name, "file", "The Git LFS pointer is damaged. Restore it from git")
    oid = found[1].decode()
    revision = f" origin {shlex.quote(snapshot.name)}" if snapshot.commit else ""
    file = LfsFile(
        name,
        f"sha256:{oid}",
        int(found[2]),
        "The data is not in the local Git LFS store. Run again with --fetch, or run "
        f"`git lfs fetch{revision} -I {shlex.quote(path)}`",
    )
    file.place = str(_store(repository) / oid[:2] / oid[2:4] / oid)
    file.pointer = text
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


def _store(repository: Repository) -> Path:
    storage = repository.content_config.get("lfs.storage") or "lfs"
    return repository.common_dir / native(storage) / "objects"
