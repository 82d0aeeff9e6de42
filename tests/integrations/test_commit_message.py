from support import EDITED, GROWN, TREES

OAK = EDITED + "6,oak,30\n"


def test_first_and_partial_commits_with_a_hooks_path_and_the_message(empty):
    empty.git("config", "core.hooksPath", ".git/own")
    empty.binoc("install", "--hooks", "--commit-message")
    empty.commit({"a.csv": TREES, "b.csv": "k,v\n1,x\n"}, message="First")
    assert "New table (3 columns, 5 rows)" in empty.git("log", "-1", "--format=%b")
    empty.write({"a.csv": GROWN, "b.csv": "k,v\n2,y\n"})
    empty.git("add", "b.csv")
    empty.git("commit", "-m", "Only a", "a.csv")
    assert (
        empty.git("log", "-1", "--format=%B").strip()
        == "Only a\n\nData changes, by git binoc:\n\n- **a.csv**: 1 row added"
    )


def test_the_summary_in_a_message_is_never_stale_alone_or_below_the_trailers(repo):
    repo.binoc("install", "--commit-message")
    repo.write({"data/t.csv": OAK})
    assert "no subject" in repo.run("git", "commit", "-a", GIT_EDITOR="true", status=1).stderr
    repo.git("commit", "-sam", "Oak")
    repo.git("commit", "--amend", "--no-edit")
    assert "1 row added" in repo.git("log", "-1", "--format=%b")
    assert repo.git("log", "-1", "--format=%(trailers)").startswith("Signed-off-by")
    repo.write({"data/t.csv": OAK + "7,yew,9\n"})
    repo.git("commit", "-a", "--amend", "--no-edit")
    assert repo.git("log", "-1", "--format=%B").startswith("Oak\n\nSigned-off-by")
