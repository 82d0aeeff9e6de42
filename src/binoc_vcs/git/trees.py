"""Build a tree from another and some changed files.

dulwich makes the objects and git stores them. No index is involved, so the user's cannot be harmed.
"""

import os
import stat
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from dulwich.object_format import SHA1, SHA256
from dulwich.objects import Blob, ObjectID, ShaFile, Tree

from binoc_vcs.git.objects import Objects
from binoc_vcs.git.repository import Repository, encode

Files = Mapping[str, bytes | None]
"""New content by path. None removes the file."""
_PLAIN_FILE = stat.S_IFREG | 0o644


def edited(objects: Objects, base: str | None, files: Files) -> str:
    """Store the tree `base`, or the empty one, with `files` changed. Returns its id."""
    repository = objects.repository
    hashing = SHA256 if len(base or repository.empty_tree) == SHA256.hex_length else SHA1
    made: list[ShaFile] = []

    def keep(new: ShaFile) -> ObjectID:
        made.append(new)
        return ObjectID(new.get_id(hashing))

    def build(oid: str | None, changes: Files) -> Tree:
        tree, folders = Tree(), _by_folder(changes)
        entries = {entry.name: entry for entry in objects.tree(oid)} if oid else {}
        for name, mode, entry in entries.values():
            if name not in changes and name not in folders:
                tree.add(encode(name), mode, ObjectID(entry.encode()))
        for name, content in changes.items():
            if "/" not in name and content is not None:
                tree.add(encode(name), _PLAIN_FILE, keep(Blob.from_string(content)))
        for name, inside in folders.items():
            if len(folder := build(entries[name].oid if name in entries else None, inside)):
                tree.add(encode(name), stat.S_IFDIR, keep(folder))
        return tree

    root = keep(build(base, files))
    for kind in ("blob", "tree"):
        _store(repository, kind, [new for new in made if new.type_name == kind.encode()])
    return root.decode()


def _by_folder(files: Files) -> dict[str, dict[str, bytes | None]]:
    folders: dict[str, dict[str, bytes | None]] = {}
    for path, content in files.items():
        folder, _, rest = path.partition("/")
        if rest:
            folders.setdefault(folder, {})[rest] = content
    return folders


def _store(repository: Repository, kind: str, objects: Sequence[ShaFile]) -> None:
    with tempfile.TemporaryDirectory(prefix="binoc-") as folder:
        files = [Path(folder, str(number)) for number in range(len(objects))]
        for file, new in zip(files, objects, strict=True):
            file.write_bytes(new.as_raw_string())
        names = b"".join(os.fsencode(file) + b"\n" for file in files)
        repository.run(
            "hash-object", "-w", "-t", kind, "--no-filters", "--stdin-paths", stdin=names
        )
