"""A repository, and the config that governs each of its revisions."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from binoc_vcs.config import load
from binoc_vcs.config.model import Config
from binoc_vcs.errors import BinocError
from binoc_vcs.frozen import frozen
from binoc_vcs.git.objects import Objects
from binoc_vcs.git.repository import Repository, ask_git
from binoc_vcs.sources import disk, git
from binoc_vcs.sources.snapshot import UNLISTABLE, Snapshot

_log = logging.getLogger(__name__)


@frozen
class Project:
    objects: Objects

    @classmethod
    def find(cls, start: Path | None = None, *, fetch: bool = False) -> Project:
        return cls(Objects(Repository.find(start), fetch=fetch))

    @property
    def repository(self) -> Repository:
        return self.objects.repository

    @cached_property
    def config(self) -> Config:
        """The current one: on disk, committed or not."""
        root = self.repository.work_tree
        return (config_in(root) if root else self.config_at(git.head(self.objects))) or Config()

    def config_at(self, snapshot: Snapshot) -> Config | None:
        if snapshot.live:
            return config_in(self.repository.root)
        try:
            return load.find(snapshot.read, f"At {snapshot.name}: ")
        except UNLISTABLE:
            _log.warning("This clone lacks the config at %s; --fetch gets it.", snapshot.name)
            return None

    def usable_config_at(self, snapshot: Snapshot) -> Config | None:
        """A mistake that lies in history cannot be corrected, so it must not block the reader."""
        try:
            return self.config_at(snapshot)
        except BinocError as error:
            _log.warning("%s That config is not used.", error)
            return None


def config_in(folder: Path) -> Config | None:
    def read(name: str) -> bytes | None:
        path = folder / name
        return path.read_bytes() if path.is_file() and not path.is_symlink() else None

    return load.find(read)


def in_repository(words: Iterable[str]) -> list[str]:
    """Arguments that name something in git or in the data, which is UTF-8 in any locale."""
    return [disk.name_of(word) for word in words]


def git_setting(key: str) -> str | None:
    return ask_git("config", "--get", key)


def pager() -> str | None:
    command = ask_git("var", "GIT_PAGER")
    return None if command == "cat" else command
