"""A file is swapped between the engine's looks at it."""

import io
import itertools
import json
import os
import zipfile

import pytest
from support import EDITED, GROWN, TREES, node, sides, summaries, write

import binoc_vcs
from binoc_vcs import BinocError
from binoc_vcs.git import conversion
from binoc_vcs.sources.disk import DiskFile


def as_json(text):
    return json.dumps([dict(enumerate(line.split(","))) for line in text.splitlines()])


def as_zip(text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("t.csv", text)
    return buffer.getvalue()


def swapping(patch, path, content, look):
    """Overwrite a file just after its path is given out for the n-th time. Returns the looks."""
    looks, real = [], DiskFile.readable_path

    def readable_path(self):
        if (found := real(self)) == str(path):
            looks.append(found)
            if len(looks) == look:
                write(path.parent, {path.name: content})
        return found

    patch.setattr(DiskFile, "readable_path", readable_path)
    return looks


@pytest.mark.parametrize(("name", "form"), [("t.csv", str), ("t.json", as_json), ("t.zip", as_zip)])
def test_a_swap_at_any_look_spoils_just_that_file(tmp_path, monkeypatch, name, form):
    before, after = ({name: form(text), "u.csv": text} for text in (TREES, GROWN))
    for look in itertools.count(1):
        a, b = sides(tmp_path, before, after)
        with monkeypatch.context() as patch:
            looks = swapping(patch, b / name, form(TREES[:24]), look)
            changeset = binoc_vcs.diff(a, b, no_index=True)
        if len(looks) < look:
            break
        [error] = node(changeset, name).diagnostics
        assert "changed while it was read" in error.message
        assert summaries(changeset) == {
            name: "Could not be compared; content unavailable",
            "u.csv": "1 row added (5 → 6)",
        }
    assert look > 1


def test_an_edit_that_keeps_size_and_time_is_noticed(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text(TREES)
    status = path.stat()
    file = DiskFile("t.csv", str(path), status)
    assert not file.has_changed()
    while path.stat().st_ctime_ns == status.st_ctime_ns:
        path.write_text(EDITED)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert file.has_changed()


def test_a_file_that_git_converts_is_watched_too(repo, monkeypatch):
    def clean(*arguments, real=conversion.clean):
        real(*arguments)
        repo.write({"data/t.csv": GROWN + "7,yew,9\n"})

    monkeypatch.setattr(conversion, "clean", clean)
    repo.git("config", "core.autocrlf", "input")
    repo.write({"data/t.csv": GROWN})
    assert "changed while it was read" in node(repo.diff(), "data/t.csv").diagnostics[0].message


def test_extract_ends_with_an_error(tmp_path):
    a, b = sides(tmp_path, TREES, GROWN)
    chunks = binoc_vcs.extract(binoc_vcs.diff(a, b, no_index=True), "t.csv")
    next(chunks)
    (b / "t.csv").write_text(TREES)
    with pytest.raises(BinocError, match=r"t\.csv changed while it was read"):
        list(chunks)
