"""Real repositories in temporary folders, and small ways to look at a changeset."""

import csv
import io
import json
import os
import subprocess
import tempfile
from pathlib import Path

import binoc_vcs

ROOT = Path(__file__).parent.parent
TREES = "id,tree,height\n1,ash,21\n2,birch,14\n3,cedar,33\n4,elm,27\n5,fir,40\n"
EDITED = TREES.replace("33", "34")
GROWN = TREES + "6,oak,30\n"


def write(folder, files):
    """None deletes a file."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


class Repo:
    def __init__(self, path):
        self.path = path

    @classmethod
    def create(cls, path, *options):
        path.mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "-q", "-b", "main", *options)
        return repo

    def run(self, *argv, status=0, cwd=".", stdin=None, **env):
        done = subprocess.run(
            list(map(str, argv)),
            cwd=self.path / cwd,
            env=os.environ | env,
            input=stdin or "",
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=300,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def git(self, *argv, **options):
        return self.run("git", *argv, **options).stdout

    def binoc(self, *argv, **options):
        return self.git("binoc", *argv, **options)

    def error(self, *argv, **options):
        """The message of a command that must be refused."""
        done = self.run("git", "binoc", *argv, status=2, **options)
        assert not done.stdout
        return done.stderr

    def write(self, files):
        write(self.path, files)

    def commit(self, files=(), tag=None, message="change"):
        self.write(dict(files))
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        if tag:
            self.git("tag", tag)

    def clone(self, name, *options):
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("clone", "-q", *options, self.path.as_uri(), self.path.parent / name)
        return Repo(self.path.parent / name)

    def diff(self, *revisions, **options):
        return binoc_vcs.diff(*revisions, repo=self.path, **options)

    def json(self, *argv, **options):
        return json.loads(self.binoc(*argv, "--format", "json", **options))


def compare(before, after, config=None, **options):
    """Two sets of files, or two versions of t.csv, compared as plain folders."""
    with tempfile.TemporaryDirectory() as name:
        return binoc_vcs.diff(*sides(Path(name), before, after, config), no_index=True, **options)


def sides(folder, before, after, config=None):
    for side, files in (("a", before), ("b", after)):
        files = files if isinstance(files, dict) else {"t.csv": files}
        write(folder / side, files | ({".binoc.yaml": config} if config else {}))
    return folder / "a", folder / "b"


def summaries(changeset):
    return {node.path: node.summary for node in changeset.root.walk() if node.summary}


def node(changeset, path="t.csv"):
    [found] = (node for node in changeset.root.walk() if node.path == path)
    return found


def counts(changeset, path="t.csv"):
    return node(changeset, path).details["table"]


def to_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def extracted(*arguments, **options):
    text = b"".join(binoc_vcs.extract(*arguments, **options)).decode()
    return list(csv.reader(io.StringIO(text, newline=""), strict=True))
