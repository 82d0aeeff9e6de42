import pytest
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
        == "Only a\n\nData changes, by git binoc:\n\n- **a.csv**: 1 row added (5 → 6)"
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


@pytest.mark.parametrize("mark", ["#", ";", "auto"])
def test_the_summary_survives_any_comment_character_and_a_template(repo, mark):
    repo.binoc("install", "--commit-message")
    repo.git("config", "core.commentChar", mark)
    hint = "" if mark == "auto" else f"{mark} Subject\n\n{mark} Why\n"
    repo.write({"data/t.csv": OAK, ".git/template": f"\n{hint}"})
    editor = """f() { printf 'Oak%s\\n' "$(cat "$1")" >.git/new && mv .git/new "$1"; }; f"""
    repo.git("commit", "-asv", "-t", ".git/template", GIT_EDITOR=editor)
    assert repo.git("log", "-1", "--format=%B").strip() == (
        "Oak\n\nData changes, by git binoc:\n\n- **data/t.csv**: 1 row added (5 → 6)\n\n"
        "Signed-off-by: test <test@example.org>"
    )


def test_a_message_given_whole_has_no_comments(repo):
    repo.binoc("install", "--commit-message")
    repo.write({"data/t.csv": OAK})
    repo.git("commit", "-am", "Oak", "-m", "#7 asked for it")
    assert repo.git("log", "-1", "--format=%b").startswith("#7 asked for it\n\nData changes")
