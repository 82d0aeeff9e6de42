"""Read objects by id. Long-lived `git cat-file` processes fetch them, and dulwich parses them."""

from __future__ import annotations

import contextlib
import io
import subprocess
import threading
import weakref
from collections.abc import Collection, Iterator
from typing import IO, Any, NamedTuple

from binoc_vcs.git.repository import GitError, Repository, decode, encode

# Without these, git maps a whole pack, inflates a whole blob and keeps 96 MiB of old versions.
_STREAMING = (
    *("-c", "core.bigFileThreshold=1m"),
    *("-c", "core.deltaBaseCacheLimit=32m"),
    *("-c", "core.packedGitLimit=32m"),
    *("-c", "core.packedGitWindowSize=8m"),
)
_CHUNK = 1 << 20
_WORTH_A_BATCH = 20
"""Up to this many sizes are asked one by one sooner than another process starts."""
_REMEMBERED = 2
"""So many objects stay in memory, as rules open the two versions of a file again and again."""


class MissingObjectError(Exception):
    """The object is not in this clone."""


class TreeEntry(NamedTuple):
    name: str
    mode: int
    oid: str


class CommitLinks(NamedTuple):
    tree: str
    parents: tuple[str, ...]


class Objects:
    """The object store. With `fetch`, a partial clone may download what it lacks."""

    def __init__(self, repository: Repository, *, fetch: bool = False) -> None:
        self.repository = repository
        self.fetch = fetch
        self._readers: dict[str, subprocess.Popen[bytes]] = {}
        self._sizes: dict[str, int] = {}
        self._recent: dict[str, bytes] = {}
        self._lock = threading.Lock()
        weakref.finalize(self, _stop, self._readers)

    def __getstate__(self) -> tuple[Repository, bool]:
        return self.repository, self.fetch

    def __setstate__(self, state: Any) -> None:
        Objects.__init__(self, state[0], fetch=state[1])

    def size(self, name: str) -> int:
        with self._lock:
            known = self._sizes.pop(name, None)
            return self._request("--batch-check", name)[1] if known is None else known

    def expect(self, oids: Collection[str]) -> None:
        """Look up many sizes at once, which is far faster than a round trip for each."""
        if len(oids) > _WORTH_A_BATCH and not self.fetch:
            with contextlib.suppress(GitError):
                names = "\n".join(oids).encode()
                found = self.repository.text("cat-file", "--batch-check", stdin=names)
                lines = (line.split() for line in found.splitlines())
                self._sizes |= {line[0]: int(line[2]) for line in lines if len(line) == 3}

    def read(self, name: str) -> bytes:
        with self._lock:
            if name not in self._recent:
                stream, size = self._request("--batch", name)
                data = stream.read(size)
                self._finish(stream, name)
                self._recent = dict([*self._recent.items(), (name, data)][-_REMEMBERED:])
            return self._recent[name]

    def copy(self, name: str, target: IO[bytes]) -> None:
        """Write a blob of any size to `target` in bounded memory."""
        argv = ["cat-file", "blob", name]
        with self._start(argv) as process:
            assert isinstance(process.stdout, io.BufferedReader)
            while chunk := process.stdout.read(_CHUNK):
                target.write(chunk)
        if process.returncode:
            raise MissingObjectError(name)

    def tree(self, oid: str) -> Iterator[TreeEntry]:
        from dulwich.objects import parse_tree

        for name, mode, entry in parse_tree(self.read(oid), len(oid) // 2):
            yield TreeEntry(decode(name), mode, entry.decode())

    def commit(self, oid: str) -> CommitLinks:
        """A commit's tree and parents as stored, even where a shallow clone lacks the parents."""
        from dulwich.objects import Commit

        # Old histories have malformed author lines, which git accepts and dulwich does not.
        commit = Commit.from_string(self.read(oid).partition(b"\nauthor ")[0] + b"\n")
        return CommitLinks(
            commit.tree.decode(), tuple(parent.decode() for parent in commit.parents)
        )

    def _request(self, mode: str, name: str) -> tuple[IO[bytes], int]:
        """Ask the reader of one mode for an object. Returns its output and the object's size."""
        if mode not in self._readers:
            self._readers[mode] = self._start(["cat-file", mode])
        process = self._readers[mode]
        assert process.stdin and process.stdout
        process.stdin.write(encode(name) + b"\n")
        process.stdin.flush()
        header = process.stdout.readline().split()
        if not header:  # some versions exit when a partial clone lacks the object
            _stop(self._readers)
        if not header or not header[-1].isdigit():
            raise MissingObjectError(name)
        return process.stdout, int(header[-1])

    def _finish(self, stream: IO[bytes], name: str) -> None:
        """Consume the newline after an object. Without it, git stopped partway."""
        if stream.read(1) != b"\n":
            _stop(self._readers)
            raise MissingObjectError(name)

    def _start(self, argv: list[str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ["git", *_STREAMING, *argv],
            cwd=self.repository.work_tree or self.repository.git_dir,
            env=self.repository.environment(online=self.fetch),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )


def _stop(readers: dict[str, subprocess.Popen[bytes]]) -> None:
    while readers:
        with contextlib.suppress(OSError), readers.popitem()[1] as process:
            process.kill()
