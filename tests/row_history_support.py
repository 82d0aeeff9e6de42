"""Histories written in one go by `git fast-import`, and a command run in process."""

import os
import subprocess

from click.testing import CliRunner

import binoc_vcs
from binoc_vcs.cli import main
from binoc_vcs.errors import BinocError

FIRST_DAY = 1_704_110_400
"""Noon on 2024-01-01. Each commit is made a day after the one before."""
CODES = """code,name,capital,area
TUR,Turkey,Ankara,784
PER,Peru,Lima,1285
TCD,Chad,Ndjamena,1284
FJI,Fiji,Suva,18
NOR,Norway,Oslo,324
LAO,Laos,Vientiane,232
"""
RENAMED = CODES.replace("Turkey", "Türkiye")


def without(text, code):
    return "".join(line for line in text.splitlines(True) if not line.startswith(code))


class History:
    """Commits are numbered from 1. Records give those numbers in place of ids."""

    def __init__(self, repo, *snapshots):
        self.repo, self.stream, self.files, self.ids = repo, [], {0: {}}, {}
        for files in snapshots:
            self.commit(files)

    @classmethod
    def of(cls, repo):
        """The commits that a repository has already."""
        history = cls(repo)
        history.ids = dict(enumerate(repo.git("rev-list", "--reverse", "HEAD").split(), 1))
        return history

    def commit(self, files, *parents):
        """The first parent's files with these changes. None deletes, and a text is t.csv."""
        number = len(self.files)
        parents = parents or [number - 1]
        files = files if isinstance(files, dict) else {"t.csv": files}
        files = self.files[number] = self.files[parents[0]] | files
        who = (
            f"author{number} <author{number}@example.org> {FIRST_DAY + 86400 * (number - 1)} +0000"
        )
        lines = [
            f"commit refs/heads/main\nmark :{number}\ncommitter {who}\ndata <<.\nStep {number}\n."
        ]
        lines += [f"{'merge' if n else 'from'} :{p}" for n, p in enumerate(parents) if p]
        self.stream.append("\n".join([*lines, "deleteall\n"]).encode())
        for name, content in files.items():
            if content is not None:
                data = content if isinstance(content, bytes) else content.encode()
                self.stream.append(f"M 644 inline {name}\ndata {len(data)}\n".encode() + data)
        return number

    def id(self, number):
        self._write()
        return self.ids[number]

    def log(self, path="t.csv", *revisions, **options):
        self._write()
        return self._numbered(binoc_vcs.log(path, *revisions, repo=self.repo.path, **options))

    def events(self, *arguments, **options):
        fields = "commit", "action", "row", "column", "old", "new"
        return [tuple(e[f] for f in fields) for e in self.log(*arguments, **options)]

    def blame(self, path="t.csv", *revision, **options):
        """The commit of each row, or of each row and column."""
        self._write()
        found = self._numbered(binoc_vcs.blame(path, *revision, repo=self.repo.path, **options))
        return {(b["row"], b["column"]) if b["column"] else b["row"]: b["commit"] for b in found}

    def invoke(self, *argv):
        self._write()
        os.chdir(self.repo.path)
        return CliRunner().invoke(main.binoc, argv, catch_exceptions=False)

    def run(self, *argv):
        """stdout and stderr, or the error, with `#3` for the short id of a commit."""
        try:
            text = self.invoke(*argv).output
        except BinocError as error:
            text = f"error: {error}"
        for number, oid in self.ids.items():
            text = text.replace(oid, f"#{number}").replace(oid[:7], f"#{number}")
        return text

    def _numbered(self, records):
        numbers = {oid: number for number, oid in self.ids.items()}
        return [record | {"commit": numbers.get(record["commit"], 0)} for record in records]

    def _write(self):
        if len(self.ids) < len(self.files) - 1:
            marks = self.repo.path / ".git/marks"
            argv = ["git", "fast-import", "--quiet", "--force", f"--export-marks={marks}"]
            subprocess.run(argv, cwd=self.repo.path, input=b"".join(self.stream), check=True)
            self.repo.git("reset", "-q", "--hard")
            self.ids = {int(m[1:]): o for m, o in map(str.split, marks.read_text().splitlines())}
