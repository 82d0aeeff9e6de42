import base64
import shutil

import pytest
from support import EDITED, GROWN, TREES, extracted, node, summaries

ONE_CELL = {"d/t.csv": "1 cell changed"}


def define(repo, **commands):
    for name, command in commands.items():
        repo.git("config", f"filter.code.{name}", command)


@pytest.fixture
def coded(empty):
    """d/t.csv is stored plain at the tag `plain`, and as base64 from v1 on."""
    empty.commit({"d/t.csv": TREES}, "plain")
    define(empty, clean="base64", smudge="base64 -d")
    empty.write({"d/.gitattributes": "*.csv filter=code\n"})
    empty.git("add", "--renormalize", ".")
    empty.commit(tag="v1")
    empty.commit({"d/t.csv": EDITED}, "v2")
    assert base64.b64decode(empty.git("show", "v1:d/t.csv")).decode() == TREES
    return empty


def test_every_view_shows_what_the_user_sees(coded):
    assert not coded.diff("plain", "v1").changed
    assert summaries(coded.diff("v1", "v2")) == ONE_CELL
    for old, new in (("v1:d", "v2:d"), ("v1:d/t.csv", "v2:d/t.csv")):
        assert summaries(coded.diff(old, new)) == {"t.csv": "1 cell changed"}
    assert extracted("v2", "d/t.csv", "rows_modified", repo=coded.path)[1] == ["3", "cedar", "34"]
    coded.write({"d/t.csv": EDITED + "6,oak,30\n"})
    assert summaries(coded.diff()) == {"d/t.csv": "1 row added (5 → 6)"}
    coded.git("add", ".")
    assert summaries(coded.diff(staged=True)) == {"d/t.csv": "1 row added (5 → 6)"}
    coded.binoc("install", "--driver")
    assert "1 cell changed" in coded.git("diff", "v1", "v2")


def test_each_revision_is_read_under_its_own_attributes(coded):
    coded.commit({"d/.gitattributes": None, "d/t.csv": GROWN}, "v3")
    assert summaries(coded.diff("v1", "v3")) == {"d/t.csv": "1 row added (5 → 6)"}
    bare = coded.clone("bare", "--bare")
    define(bare, smudge="base64 -d")
    assert summaries(bare.diff("v1", "v2")) == ONE_CELL
    coded.write({"d/.gitattributes": "*.csv filter=other\n"})
    assert "today's attributes" in node(coded.diff("v1", "v2"), "d/t.csv").diagnostics[0].message


def test_without_the_filter_the_content_is_unavailable(coded):
    clone = coded.clone("clone")
    found = node(clone.diff("v1", "v2"), "d/t.csv")
    assert found.summary == "Could not be compared; content unavailable"
    assert "'code', which your git config does not define" in found.diagnostics[0].message
    (clone.path / "d/t.csv").touch()
    assert not clone.diff().changed
    clone.git("mv", "d/t.csv", "d/u.csv")
    assert summaries(clone.diff(staged=True)) == {"d/u.csv": "Moved from d/t.csv"}


def test_a_filter_that_fails_spoils_only_its_file(coded):
    coded.commit({"other.csv": TREES})
    define(coded, smudge="echo no key >&2; false", clean="false", required="true")
    changeset = coded.diff("v1", "HEAD")
    assert list(summaries(changeset)) == ["d/t.csv", "other.csv"]
    assert "did not give the content: no key" in node(changeset, "d/t.csv").diagnostics[0].message


def test_what_a_clean_filter_drops_is_no_change(empty):
    define(empty, clean="grep -v '^#'")
    empty.commit({".gitattributes": "*.csv filter=code\n", "t.csv": TREES})
    empty.write({"t.csv": GROWN + "# a remark\n"})
    assert summaries(empty.diff()) == {"t.csv": "1 row added (5 → 6)"}
    define(empty, smudge="cat")
    assert summaries(empty.diff()) == {"t.csv": "1 row added (5 → 6)"}


def test_the_same_content_stored_in_another_way_is_no_change(empty):
    define(empty, clean="echo $$; cat", smudge="tail -n +2")
    empty.commit({".git/info/attributes": "*.csv filter=code\n", "t.csv": TREES}, "v1")
    empty.git("add", "--renormalize", ".")
    assert empty.git("diff", "--cached", "--name-only") == "t.csv\n"
    assert not empty.diff(staged=True).changed


@pytest.mark.skipif(not shutil.which("git-crypt"), reason="git-crypt is not installed")
def test_no_plaintext_of_an_encrypted_file_is_stored(empty):
    empty.run("git-crypt", "init")
    empty.commit({".gitattributes": "*.csv filter=git-crypt\n", "t.csv": TREES}, "v1")
    empty.write({"t.csv": EDITED.replace("height", "girth")})
    empty.git("add", ".")
    draft = empty.binoc("draft")
    empty.commit()
    assert "girth" in summaries(empty.diff("v1", "HEAD"))["t.csv"]
    empty.binoc("record", "--all")
    empty.binoc("release", "v2")
    stored = draft + empty.git("log", "-p", "--all", "--no-textconv") + empty.git("show", "v2")
    assert stored.count("Stored bytes changed (content withheld)") >= 4
    assert not [word for word in ("cedar", "height", "girth") if word in stored]

    empty.commit({".binoc.yaml": "history: {values: always}", "t.csv": GROWN})
    assert "oak" in empty.binoc("changelog", "v2..")
