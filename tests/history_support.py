"""Ways to look at notes and at a repository's state."""

from contextlib import contextmanager


def note(repo, commit="HEAD"):
    return repo.git("notes", "--ref=binoc", "show", commit).splitlines()


def state(repo):
    """The refs, the index and every file of the working tree."""
    files = {
        path.relative_to(repo.path).as_posix(): path.read_bytes()
        for path in repo.path.rglob("*")
        if path.is_file() and ".git" not in path.relative_to(repo.path).parts
    }
    return repo.git("show-ref", "--head"), repo.git("ls-files", "--stage"), files


def hook(repo, name, script):
    repo.write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
    (repo.path / ".git/hooks" / name).chmod(0o755)


@contextmanager
def without_blob(repo, name):
    blob = repo.git("rev-parse", name).strip()
    stored = repo.path / ".git/objects" / blob[:2] / blob[2:]
    aside = stored.rename(repo.path / ".git/aside")
    yield
    aside.rename(stored)
