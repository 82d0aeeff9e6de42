import shutil

import pytest
from support import EDITED, GROWN, TREES, node, summaries

pytestmark = pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")


@pytest.fixture
def lfs(empty):
    empty.commit({"t.csv": TREES}, "plain")
    empty.git("lfs", "install", "--local")
    empty.git("lfs", "track", "*.csv")
    empty.git("add", "--renormalize", ".")
    empty.commit(tag="v1")
    empty.commit({"t.csv": EDITED}, "v2")
    assert empty.git("show", "v1:t.csv").startswith("version https")
    return empty


def test_pointers_stand_for_their_data(lfs):
    assert not lfs.diff("plain", "v1").changed
    assert summaries(lfs.diff("v1", "v2")) == {"t.csv": "1 cell changed"}
    lfs.write({"t.csv": GROWN})
    assert summaries(lfs.diff("v1")) == {"t.csv": "1 row added (5 → 6)"}
    assert "cedar" not in lfs.binoc("changelog")


def test_missing_data_is_fetched_on_request(lfs):
    clone = lfs.clone("clone")
    found = node(clone.diff("v1", "v2"))
    assert found.summary == "Changed (64 bytes); content unavailable"
    assert "git lfs fetch origin v1" in found.diagnostics[0].message
    assert summaries(clone.diff("v1", "v2", fetch=True)) == {"t.csv": "1 cell changed"}


def test_the_driver_leaves_the_attributes_as_they_are(lfs):
    lfs.binoc("install", "--driver")
    assert lfs.git("check-attr", "diff", "t.csv") == "t.csv: diff: lfs\n"
    assert "1 cell changed" in lfs.git("diff", "v1", "v2")
