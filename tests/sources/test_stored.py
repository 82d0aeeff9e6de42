"""What is stored in git rests only on objects whose hashes were checked."""

import hashlib

import pytest
from support import EDITED, TREES, node, summaries

import binoc_vcs


def dvc(text):
    md5 = hashlib.md5(text.encode()).hexdigest()
    pointer = f"outs:\n- {{md5: '{md5}', size: {len(text)}, hash: md5, path: t.csv}}\n"
    return {"t.csv.dvc": pointer}, f".dvc/cache/files/md5/{md5[:2]}/{md5[2:]}"


def lfs(text):
    oid = hashlib.sha256(text.encode()).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(text)}\n"
    return {"t.csv": pointer}, f".git/lfs/objects/{oid[:2]}/{oid[2:4]}/{oid}"


def annex(text):
    key = f"MD5E-s{len(text)}--{hashlib.md5(text.encode()).hexdigest()}.csv"
    spread = hashlib.md5(key.encode()).hexdigest()
    place = f".git/annex/objects/{spread[:3]}/{spread[3:6]}/{key}/{key}"
    return {"t.csv": f"/annex/objects/{key}\n"}, place


@pytest.mark.parametrize("store", [dvc, lfs, annex])
def test_a_large_damaged_object_never_reaches_the_history(empty, store, monkeypatch):
    monkeypatch.setattr("binoc_vcs.sources.stored.IN_MEMORY", 0)  # every object counts as large
    for text in (TREES, EDITED):
        pointer, place = store(text)
        empty.commit({**pointer, place: text, ".gitignore": ".dvc/cache\n"})
    empty.write({place: EDITED.replace("21", "99")})
    assert empty.diff("HEAD~", "HEAD").complete  # a plain diff does not hash it
    [changeset] = binoc_vcs.changelog("HEAD~..", repo=empty.path)
    assert "binoc.content-unavailable" in node(changeset).tags
    assert "is damaged" in changeset.diagnostics[0].message
    empty.write({place: EDITED})
    [changeset] = binoc_vcs.changelog("HEAD~..", repo=empty.path)
    assert summaries(changeset) == {"t.csv": "1 cell changed"}


def test_record_and_release_refuse_a_large_damaged_object(empty):
    text = TREES + "".join(f"{n},{'x' * 1000},1\n" for n in range(6, 5000))
    pointer, place = dvc(text)
    empty.commit({**pointer, place: text.replace("cedar", "xxxxx"), ".gitignore": ".dvc/cache\n"})
    empty.run("git", "binoc", "record")
    assert not empty.git("for-each-ref", "refs/notes")
    assert "is damaged" in empty.error("release", "v1")
