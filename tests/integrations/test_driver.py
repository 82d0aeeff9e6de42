import shutil
from pathlib import Path

from support import EDITED

OAK = EDITED + "6,oak,30\n"


def test_the_driver_summarises_data_and_passes_the_rest_on(repo):
    repo.binoc("install", "--driver")
    repo.commit({"package.json": '{\n"a": 1\n}\n', "gone.csv": "k,v\n1,x\n"}, "v3")
    repo.commit(
        {
            "package.json": '{\n"a": 2\n}\n',
            "gone.csv": None,
            "data/t.csv": None,
            "data/-u.csv": OAK,
            "bad.zip": "x",
        }
    )
    text = repo.git("diff", "v3", "HEAD", cwd="data")
    for said in (
        '-"a": 1\n+"a": 2',
        "Table removed",
        "rename from data/t.csv, rename to data/-u.csv",
        "1 row added (5 → 6)",
        "not a zip",
    ):
        assert said in text
    assert "1 cell changed" in repo.git("log", "-p", "--ext-diff", "v2")
    assert repo.binoc("driver", "x.csv") == "* Unmerged path x.csv\n"
    repo.write({".binoc.yaml": "datset: {}"})
    assert "datset" in repo.git("diff", "v1", "v2")


def test_git_diff_goes_on_where_the_driver_cannot_be_found(repo):
    repo.binoc("install", "--driver")
    path = str(Path(shutil.which("git")).parent)
    assert "data/t.csv differs" in repo.git("diff", "v1", "v2", PATH=path)


def test_two_plain_files_are_no_rename_and_may_differ_only_in_mode(repo):
    repo.binoc("install", "--driver")
    repo.write({"a.csv": EDITED, "b.csv": EDITED, "c.csv": OAK})
    text = repo.git("diff", "--no-index", "a.csv", "c.csv", status=1)
    assert ("1 row added" in text, "rename" in text) == (True, False)
    # Called as recent versions of git do. git 2.39 crashes before it calls any driver.
    sides = ("a.csv", "0" * 40, "100644", "b.csv", "0" * 40, "100755")
    text = repo.binoc("driver", "--", "a.csv", *sides, "b.csv")
    assert "old mode 100644\nnew mode 100755" in text.replace(", ", "\n")
