import pytest
from gate_support import faults, verdict
from support import EDITED, GROWN, TREES

from binoc_vcs import BinocError

EMPTIED = "id,tree,height\n"
GARBLED = EDITED.replace("ash", "\ufffdsh")
T = "data/t.csv"


def accepting(name):
    return f"Change the data\n\nBinoc-Accept: {name}"


def test_the_option_accepts_only_what_it_names_and_says_so(repo):
    repo.commit({"u.csv": TREES})
    repo.write({T: EMPTIED, "u.csv": GARBLED})
    found = verdict(repo, accept=["table-emptied"])
    assert found.acceptable == ["text-damaged"]
    [line] = found.accepted_lines()
    assert line.startswith(f"Accepted by --accept: {T}: binoc.table-emptied: ")
    assert not faults(repo, accept=["binoc.text-damaged,table-emptied"])
    with pytest.raises(BinocError, match="Did you mean 'table-emptied'"):
        verdict(repo, accept=["table-emptyed"])


@pytest.mark.parametrize(
    ("message", "accepts"),
    [
        ("x\n\nbinoc-accept: text-damaged, table-emptied (all felled)\r\nSigned-off-by: t", True),
        ("Squashed\n\n* One\n\nBinoc-Accept: binoc.table-emptied\n\n* Two", True),
        ("x\n\nI did not write Binoc-Accept: table-emptied", False),
        ("x\n\nBinoc-Accept: text-damaged (not table-emptied)", False),
    ],
)
def test_how_a_trailer_may_be_written(repo, message, accepts):
    repo.commit({T: EMPTIED}, message=message)
    assert (not faults(repo, "v2", "HEAD")) == accepts


def test_a_trailer_covers_only_its_own_commit(repo):
    repo.commit({"u.csv": TREES}, "base")
    repo.commit({T: GARBLED}, "meant", accepting("text-damaged"))
    repo.commit({T: GARBLED + "6,oak,30\n"})
    [line] = verdict(repo, "base...HEAD").accepted_lines()
    assert line.startswith(f"Accepted by {repo.git('rev-parse', '--short=7', 'meant').strip()}: ")
    assert not faults(repo, "base")
    repo.write({"u.csv": GARBLED})
    assert [fault.path for fault in verdict(repo, "base").faults] == ["u.csv"]
    repo.commit({"u.csv": TREES, T: GARBLED.replace("elm", "\ufffdlm")})
    assert "covers only what that commit did" in faults(repo, "base..HEAD")
    repo.commit(message=accepting("text-damaged"))
    assert faults(repo, "base..HEAD")


def test_what_counts_is_the_accident_that_remains(repo):
    repo.commit({T: EMPTIED})
    repo.commit({T: EDITED})
    repo.commit({T: EMPTIED}, message=accepting("table-emptied"))
    assert not faults(repo, "v2..HEAD")
    repo.commit({T: GROWN})
    repo.commit({T: EMPTIED})
    assert faults(repo, "v2..HEAD")


def test_a_trailer_holds_through_merges_but_not_for_what_a_merge_adds(repo):
    repo.commit({"u.csv": TREES}, "base")
    repo.git("checkout", "-qb", "side")
    repo.commit({T: GARBLED}, message=accepting("text-damaged"))
    repo.git("checkout", "-q", "main")
    repo.commit({T: EDITED.replace("fir", "f\ufffdr")}, message=accepting("text-damaged"))
    repo.git("checkout", "-q", "side")
    repo.git("merge", "-q", "--no-edit", "main")
    assert not faults(repo, "main...side")
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "side")
    assert not faults(repo, staged=True)
    repo.commit({"u.csv": GARBLED})
    assert [fault.path for fault in verdict(repo, "base..main").faults] == ["u.csv"]


def test_a_trailer_follows_a_file_that_is_renamed_later(repo):
    repo.commit({T: GARBLED}, message=accepting("text-damaged"))
    repo.git("mv", T, "trees.csv")
    repo.commit()
    found = verdict(repo, "v2..HEAD")
    assert (found.faults, [fault.path for fault, _ in found.accepted]) == ([], ["trees.csv"])


def test_a_trailer_on_the_old_side_or_where_a_clone_is_cut_off_accepts_nothing(repo):
    repo.commit({T: EMPTIED})
    repo.commit({"u.csv": TREES}, "late", accepting("table-emptied"))
    repo.commit({"u.csv": EMPTIED})
    assert faults(repo, "late..HEAD")
    shallow = repo.clone("shallow", "--depth", "2")
    shallow.git("fetch", "-q", "--depth", "1", "origin", "tag", "v2")
    assert T in faults(shallow, "v2", "HEAD")


def test_a_misspelt_trailer_is_pointed_out(repo, caplog):
    repo.commit({T: EMPTIED}, message=accepting("table-empty"))
    assert faults(repo, "v2..HEAD")
    assert "Did you mean 'table-emptied'?" in caplog.text
