"""git-annex, and so DataLad: a link or a pointer file stands for an object in the local annex."""

import hashlib
import re
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from binoc_vcs.git.repository import GitError, Repository, decode, encode, native
from binoc_vcs.sources.snapshot import opaque_id
from binoc_vcs.sources.stored import Stored

# A locked file is a link into the annex, and an unlocked one holds `/annex/objects/KEY`.
_POINTER = re.compile(rb"[^\n]*/annex/objects/(?:[^\n]*/)?([^/\r\n\0]{1,255})\r?\n?")
_KEY = re.compile(r"([A-Z0-9_]+)(?:-s(\d{1,20}))?(?:-[a-zA-Z]\d+)*--(.+)")
_ESCAPES = {"%": "/", "&c": ":", "&s": "%", "&a": "&"}
"""How a file name spells the characters of a key."""
_MIXED_CASE_DIGITS = "0123456789zqjxkmvwgpfZQJXKMVWGPF"
_HASHLIB_NAME = re.compile(r"md5|sha(1|224|256|384|512|3_\d+)")
_BLAKE2 = re.compile(r"(blake2[bs])(160|224|256|384|512)")


class AnnexFile(Stored):
    def __init__(self, name: str, repository: Repository, file_name: str, remedy: str) -> None:
        """`file_name` is the key as the annex writes it on disk."""
        self.key = re.sub("|".join(_ESCAPES), lambda found: _ESCAPES[found[0]], file_name)
        parts = _KEY.fullmatch(self.key)
        assert parts
        backend, size, rest = parts.groups()
        self.algorithm = backend.lower().removesuffix("e")  # E adds the extension to the key
        hashed = _hasher(self.algorithm) is not None
        id = f"{self.algorithm}:{rest.partition('.')[0]}" if hashed else opaque_id(self.key)
        super().__init__(name, id, int(size) if size else None, remedy)
        store, object = repository.common_dir / "annex/objects", native(file_name)
        self.candidates = [str(store / f / object / object) for f in _hash_folders(self.key)]

    def places(self) -> list[str]:
        return self.candidates

    def matches(self, path: Path) -> bool:
        if hasher := _hasher(self.algorithm):
            with path.open("rb") as stream:
                digest = hashlib.file_digest(stream, hasher).hexdigest()
            return f"{self.algorithm}:{digest}" == self.id
        return self.length in (None, path.stat().st_size)

    def may_be_edited(self, path: Path) -> bool:
        """Under `annex.thin` an object is a hard link to the file in the working tree."""
        return path.stat().st_nlink > 1

    def repair(self, path: Path) -> str:
        return f"Run `git annex fsck --key {shlex.quote(self.key)}`, and get it again"


def key_in(text: bytes) -> str | None:
    """The key that a link's target or a pointer file names, as the annex writes it on disk."""
    found = _POINTER.fullmatch(text)
    return decode(found[1]) if found and _KEY.fullmatch(decode(found[1])) else None


def resolve(repository: Repository, name: str, text: bytes) -> AnnexFile | None:
    """The file that a link's target or a file's text points to, if it points into the annex."""
    if not (key := key_in(text)):
        return None
    file = AnnexFile(name, repository, key, "")
    file.remedy = (
        "The data is not in the local annex. Run again with --fetch, or run "
        f"`git annex get --key {shlex.quote(file.key)}`"
    )
    return file


def fetch(repository: Repository, file: AnnexFile) -> None:
    """Have git-annex get one object and verify it. On failure the remedy says why."""
    if "annex.uuid" not in repository.content_config:  # setting it up may switch the branch
        file.remedy = "Fetching the data needs git-annex. Run `git annex init`, then try again"
        return
    try:
        repository.run("annex", "get", "--quiet", f"--key={file.key}", online=True)
    except GitError as error:
        cause = str(error).partition("\n")[0].removeprefix("git annex failed: ")
        file.remedy = f"git-annex could not fetch the data: {cause.rstrip('.')}"


def _hasher(algorithm: str) -> Callable[[], Any] | None:
    """None where a key has no hash, as with WORM and URL, or one that Python lacks."""
    if blake := _BLAKE2.fullmatch(algorithm):
        return partial(getattr(hashlib, blake[1]), digest_size=int(blake[2]) // 8)
    if _HASHLIB_NAME.fullmatch(algorithm):
        return partial(hashlib.new, algorithm, usedforsecurity=False)
    return None


def _hash_folders(key: str) -> list[str]:
    """Where an annex may keep a key: in mixed or lower case, two levels deep or one."""
    md5 = hashlib.md5(encode(key), usedforsecurity=False)
    word, lower = int.from_bytes(md5.digest()[:4], "little"), md5.hexdigest()
    a, b, c, d = (_MIXED_CASE_DIGITS[word >> 6 * place & 31] for place in range(4))
    return [f"{b}{a}/{d}{c}", f"{lower[:3]}/{lower[3:6]}", f"{b}{a}", lower[:3]]
