"""Make a commit and a tag as `git commit` and `git tag` would, but move no ref.

The user's hooks run, and the user's settings for signing apply. The user's index is only read.
Working files go in a `scratch` folder, which the caller removes.
"""

import contextlib
import re
import shutil
from dataclasses import replace
from pathlib import Path

from binoc_vcs.errors import BinocError
from binoc_vcs.git import hooks
from binoc_vcs.git.repository import Repository, decode, encode

_AFFECTS_A_TAG = re.compile(r"(user|committer|gpg|tag)\.|core\.sharedrepository$")


def commit(repository: Repository, parent: str, path: str, message: str, scratch: Path) -> str:
    """A commit of one file of the working tree, as `git commit --only` makes it."""
    own_index = replace(repository, index_file=str(scratch / "index"))
    # Starting from a copy keeps what git knows of each file, so hooks see no false changes.
    with contextlib.suppress(FileNotFoundError):
        shutil.copy2(repository.git_path("index"), scratch / "index")
    own_index.run("read-tree", "--reset", "-i", parent, config=hooks.UNSPLIT)
    own_index.run("add", "--", f":(literal){path}", config=hooks.UNSPLIT)

    message_file = scratch / "COMMIT_EDITMSG"
    message_file.write_bytes(encode(f"{message}\n"))
    hooks.run(own_index, "pre-commit")
    hooks.run(own_index, "prepare-commit-msg", str(message_file), "message")
    hooks.run(own_index, "commit-msg", str(message_file))
    final_message = repository.run("stripspace", stdin=message_file.read_bytes())
    if not final_message:
        raise BinocError("A hook emptied the commit message.")

    tree = decode(own_index.run("write-tree", "--missing-ok", config=hooks.UNSPLIT)).strip()
    signed = repository.text("config", "--type=bool", "--default=false", "--get", "commit.gpgSign")
    options = ["-S"] if signed == "true" else []
    return repository.text("commit-tree", *options, "-p", parent, tree, stdin=final_message)


def tag(repository: Repository, name: str, target: str, message: str, scratch: Path) -> str:
    """An annotated tag object.

    Only `git tag` can sign one, and it always makes the ref. So it runs in an empty repository
    that is given the objects and the settings of the real one.
    """
    empty = scratch / "tags.git"
    empty.mkdir()
    hashing = repository.text("rev-parse", "--show-object-format")
    options = ("--bare", "--initial-branch=main", "--template=", f"--object-format={hashing}")
    Repository(empty, empty, None).run("init", *options)
    env = {"GIT_DIR": str(empty), "GIT_OBJECT_DIRECTORY": str(repository.git_path("objects"))}
    # The message makes it annotated. `--annotate` would override tag.forceSignAnnotated.
    command = ("tag", "--cleanup=whitespace", "-F", "-", name, target)
    repository.run(*command, stdin=encode(message), env=env, config=_tag_settings(repository))
    return repository.text("rev-parse", "--verify", f"refs/tags/{name}", env=env)


def _tag_settings(repository: Repository) -> dict[str, str]:
    listing = decode(repository.run("config", "--list", "-z"))
    entries = (entry.partition("\n") for entry in listing.split("\0"))
    return {
        key: value if has_value else "true"
        for key, has_value, value in entries
        if _AFFECTS_A_TAG.match(key)
    }
