"""Find a repository and run git in it."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping
from dataclasses import field
from functools import cached_property
from pathlib import Path
from typing import IO

from binoc_vcs.errors import BinocError
from binoc_vcs.frozen import frozen

_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
# A partial clone must not fetch behind the user's back. Each git version honours one of these.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_CONTENT_KEYS = r"^(filter\..*|core\.(autocrlf|attributesfile)|lfs\.storage|annex\.uuid)$"


class GitError(BinocError):
    """git refused; the message is git's own."""


def decode(output: bytes) -> str:
    return output.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def native(text: str) -> str:
    """A name that git gave as UTF-8, as the operating system spells it in any locale."""
    return os.fsdecode(encode(text))


@frozen
class Repository:
    git_dir: Path
    common_dir: Path
    work_tree: Path | None
    prefix: str = ""
    """The folder the user stands in, relative to the work tree: "" or "a/b/"."""
    index_file: str | None = field(default=None, compare=False)
    """The temporary index that git gives a hook during `commit -a` or `commit PATH`."""

    @classmethod
    def find(cls, start: Path | None = None) -> Repository:
        """The repository around `start`, or else the one that git would use from here."""
        env = {k: v for k, v in os.environ.items() if not (start and k in _LOCATION_VARIABLES)}
        query = ["--git-dir", "--git-common-dir", "--show-prefix", "--show-toplevel"]
        folder = start or Path.cwd()
        if not folder.is_dir():
            raise BinocError(f"{folder} is not a folder. Name a git repository.")
        done = _spawn(["git", "rev-parse", "--path-format=absolute", *query], folder, env)
        lines = done.stdout.split(b"\n")
        if len(lines) < 3:  # outside a work tree only the last answer is missing
            reason = decode(done.stderr).strip().removeprefix("fatal: ")
            if "not a git repository" not in reason:
                raise GitError(reason)
            raise BinocError(
                f"{folder} is not in a git repository. Run this inside one, or compare plain "
                "files with `git binoc-diff --no-index OLD NEW`."
            )
        git_dir, common_dir = (Path(os.fsdecode(line)) for line in lines[:2])
        work_tree = None if done.returncode else Path(os.fsdecode(lines[3]))
        index = env.get("GIT_INDEX_FILE")
        return cls(git_dir, common_dir, work_tree, decode(lines[2]), index and str(folder / index))

    @property
    def root(self) -> Path:
        """The work tree, for jobs that need one."""
        if self.work_tree is None:
            raise BinocError(
                f"{self.git_dir} has no working tree. Name two revisions, or use a clone."
            )
        return self.work_tree

    def environment(self, *, online: bool = False) -> dict[str, str]:
        env = {k: v for k, v in os.environ.items() if k not in _LOCATION_VARIABLES}
        env |= {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_OPTIONAL_LOCKS": "0"}
        # Where the user had to say where the repository is, git cannot find it from the folder.
        if self.work_tree is None or {"GIT_DIR", "GIT_WORK_TREE"} & os.environ.keys():
            env["GIT_DIR"] = str(self.git_dir)
            if self.work_tree:
                env["GIT_WORK_TREE"] = str(self.work_tree)
        if self.index_file:
            env["GIT_INDEX_FILE"] = self.index_file
        return env if online else env | _OFFLINE

    def run(
        self,
        *args: str,
        stdin: bytes = b"",
        online: bool = False,
        env: Mapping[str, str] | None = None,
        stdout: IO[bytes] | int = subprocess.PIPE,
        success: tuple[int, ...] = (0,),
        config: Mapping[str, str] | None = None,
    ) -> bytes:
        """Run git and return its output. `config` overrides the user's settings for this call."""
        environment = self.environment(online=online) | dict(env or {})
        overrides = [word for pair in (config or {}).items() for word in ("-c", "=".join(pair))]
        argv = ["git", *map(native, [*overrides, *args])]
        done = _spawn(argv, self.work_tree or self.git_dir, environment, stdin, stdout)
        if done.returncode not in success:
            said = decode(done.stderr or done.stdout or b"").strip().removeprefix("fatal: ")
            raise GitError(f"git {args[0]} failed: {said}")
        return done.stdout

    def text(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return decode(self.run(*args, stdin=stdin, env=env)).rstrip("\n")

    def ask(self, *args: str) -> str | None:
        """The answer to a question that git answers with failure when there is none."""
        try:
            return self.text(*args)
        except GitError:
            return None

    def config(self, key: str) -> str | None:
        return self.ask("config", "--get", key)

    @cached_property
    def content_config(self) -> Mapping[str, str]:
        """The settings that say where a file's content is and how it is converted, read once."""
        listing = self.ask("config", "-z", "--get-regexp", _CONTENT_KEYS) or ""
        entries = (entry.partition("\n") for entry in listing.split("\0") if entry)
        return {key: value for key, _, value in entries}

    def git_path(self, name: str) -> Path:
        return Path(native(self.text("rev-parse", "--path-format=absolute", "--git-path", name)))

    @cached_property
    def empty_tree(self) -> str:
        return self.text("hash-object", "-t", "tree", "--stdin")


def ask_git(*args: str) -> str | None:
    """Ask about the user's settings, inside a repository or not."""
    return decode(_spawn(["git", *args], Path.cwd(), os.environ).stdout).strip() or None


def _spawn(
    argv: list[str],
    folder: Path,
    env: Mapping[str, str],
    stdin: bytes = b"",
    stdout: IO[bytes] | int = subprocess.PIPE,
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            argv, cwd=folder, env=env, input=stdin, stdout=stdout, stderr=subprocess.PIPE
        )
    except FileNotFoundError as error:
        raise BinocError("git was not found. Install git 2.31 or later.") from error
