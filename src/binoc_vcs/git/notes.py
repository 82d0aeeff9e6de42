"""Notes as sets of lines, written so that concurrent writers lose nothing.

`git notes add` overwrites the ref without checking it. Here each write builds a commit on the
tip it read, and moves the ref only if the tip is still that one.
"""

import contextlib
import os
import random
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from binoc_vcs.errors import BinocError
from binoc_vcs.git import revisions
from binoc_vcs.git.objects import MissingObjectError, Objects
from binoc_vcs.git.repository import GitError, Repository, decode

REF = "refs/notes/binoc"
_PATIENCE = 20.0
"""Seconds to keep trying while the ref stays locked and nobody else moves it."""
_PUSHES = 5
_FALLBACK_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "binoc-vcs"), ("EMAIL", "binoc-vcs@localhost"))
}


class Notes:
    """The notes as of one tip."""

    def __init__(self, objects: Objects, tip: str = REF) -> None:
        self.objects = objects
        self.tip = revisions.find(objects.repository, tip)
        self.files: dict[str, list[tuple[str, str]]] = {}
        """Per annotated commit, the path and blob of its note at each fan-out depth."""
        listing = objects.repository.run("ls-tree", "-rz", self.tip) if self.tip else b""
        for entry in filter(None, decode(listing).split("\0")):
            info, _, path = entry.partition("\t")
            self.files.setdefault(path.replace("/", ""), []).append((path, info.split()[2]))

    def lines(self, commit: str) -> list[bytes]:
        blobs = [self.objects.read(blob) for _, blob in self.files.get(commit, ())]
        return [line for blob in blobs for line in blob.split(b"\n") if line.strip()]

    def readable_lines(self, commit: str) -> list[bytes]:
        """As `lines`, but none when a partial clone lacks the note."""
        try:
            return self.lines(commit)
        except MissingObjectError:
            return []


def add(objects: Objects, lines: Mapping[str, Sequence[bytes]], merged: str | None = None) -> None:
    """Add lines to the notes of commits. Every line already there is kept."""
    repository = objects.repository
    notes, since = Notes(objects), time.monotonic()
    while commit := _commit(notes, lines, merged):
        try:
            repository.run("update-ref", "-m", "git binoc", REF, commit, notes.tip or "")
            return
        except GitError as error:
            time.sleep(random.uniform(0.01, 0.1))
            seen, notes = notes.tip, Notes(objects)
            if notes.tip != seen:
                since = time.monotonic()
            elif time.monotonic() - since > _PATIENCE or ".lock" not in str(error):
                raise BinocError(f"Could not write {REF}; no note was lost. {error}") from error


def sync(objects: Objects, remote: str) -> tuple[bool, bool]:
    """Merge the remote's notes with ours and push. Returns whether we received and sent any."""
    repository, received = objects.repository, False
    for attempt in range(_PUSHES):
        before = Notes(objects).tip
        theirs = _fetch(repository, remote)
        if theirs:
            _merge(objects, theirs)
        ours = Notes(objects).tip
        received |= ours != before
        if ours in (None, theirs):
            return received, False
        try:
            repository.run("push", "--no-verify", "--", remote, f"{ours}:{REF}", online=True)
            break
        except GitError:
            if attempt == _PUSHES - 1 or _fetch(repository, remote) == theirs:
                raise
    return received, True


def _fetch(repository: Repository, remote: str) -> str | None:
    if not repository.run("ls-remote", "--", remote, REF, online=True):
        return None
    incoming = f"refs/binoc/incoming-{os.getpid()}"
    # An empty refmap keeps a configured `+refs/notes/*` from overwriting our unpushed notes.
    options = ("--no-tags", "--refmap=", "--no-write-fetch-head", "--no-filter")
    try:
        repository.run("fetch", *options, "--", remote, f"+{REF}:{incoming}", online=True)
        return revisions.resolve(repository, incoming)
    finally:
        repository.ask("update-ref", "-d", incoming)


def _merge(objects: Objects, theirs: str) -> None:
    repository, ours = objects.repository, Notes(objects).tip
    base = ours and repository.ask("merge-base", ours, theirs)
    if base == theirs:
        return
    if base == ours:
        with contextlib.suppress(GitError):  # another writer came first: merge instead
            repository.run("update-ref", "-m", "git binoc sync", REF, theirs, ours or "")
            return
    incoming = Notes(objects, theirs)
    add(objects, {commit: incoming.lines(commit) for commit in incoming.files}, theirs)


def _commit(notes: Notes, lines: Mapping[str, Sequence[bytes]], merged: str | None) -> str | None:
    repository = notes.objects.repository
    texts = {}
    for commit, new in lines.items():
        try:
            old = notes.lines(commit)
        except MissingObjectError as error:
            raise BinocError(
                f"The note on {commit} is not in this clone. Run `git binoc sync` first."
            ) from error
        if fresh := [line for line in new if line not in old]:
            texts[commit] = b"\n".join([*old, *fresh, b""])
    if not texts and not merged:
        return None
    with tempfile.TemporaryDirectory(prefix="binoc-") as folder:
        files = [Path(folder, str(number)) for number in range(len(texts))]
        for file, text in zip(files, texts.values(), strict=True):
            file.write_bytes(text)
        names = b"".join(os.fsencode(file) + b"\n" for file in files)
        blobs = repository.text("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names)
        entries = []
        for commit, blob in zip(texts, blobs.split(), strict=True):
            entries += [f"0 {blob}\t{path}\n" for path, _ in notes.files.get(commit, ())]
            entries.append(f"100644 {blob}\t{commit[:2]}/{commit[2:]}\n")
        scratch = replace(repository, index_file=str(Path(folder, "index")))
        scratch.run("read-tree", "--no-sparse-checkout", notes.tip or "--empty")
        scratch.run("update-index", "--index-info", stdin="".join(entries).encode())
        tree = scratch.text("write-tree", "--missing-ok")
    parents = [word for parent in (notes.tip, merged) if parent for word in ("-p", parent)]
    identity = {} if repository.ask("var", "GIT_COMMITTER_IDENT") else _FALLBACK_IDENTITY
    message = "Merge binoc notes" if merged else "Record changesets"
    return repository.text("commit-tree", tree, *parents, "-m", message, env=identity)
