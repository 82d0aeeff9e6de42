import pytest
from support import TREES, compare, summaries

from binoc_vcs import BinocError
from binoc_vcs.sdk.data.patterns import matches_any

RUNAWAY = "*a" * 12 + "*b"
"""The `re` module would need years to find that this does not match NAME."""
NAME = "a" * 100 + ".csv"


@pytest.mark.parametrize(
    "config",
    [f"dataset: {{exclude: ['{RUNAWAY}']}}", f"dataset: {{tables: [{{path: '{RUNAWAY}'}}]}}"],
)
def test_a_glob_that_backtracks_is_answered(config):
    assert NAME in summaries(compare({}, {NAME: TREES}, config))


@pytest.mark.parametrize("magic", ["", ":(glob)"])
def test_a_pathspec_that_backtracks_is_answered(repo, magic):
    repo.commit({NAME: TREES, "a" * 12 + "b": "x"})
    assert list(summaries(repo.diff("v2", "HEAD", paths=[magic + RUNAWAY]))) == ["a" * 12 + "b"]


def test_the_time_limit_covers_globs(monkeypatch):
    monkeypatch.setattr("binoc_vcs.sdk.data.patterns._MAX_SECONDS", 0.01)
    with pytest.raises(BinocError, match=r"The pattern '\*a.* took over .* on a+\.csv. Simplify"):
        matches_any(("*a" * 12 + "*[bc]",), "a" * 4000 + ".csv")


def test_a_glob_with_many_wildcards_still_matches():
    files = dict.fromkeys(("x/a-b-c-d.txt", "x/a-b-c-keep.txt", "x/a-b.txt"), "1\n")
    config = "dataset: {exclude: ['**/*-*-*-*.txt', '!**/*-*-*-keep.*']}"
    found = summaries(compare({"x/stays": ""}, files | {"x/stays": ""}, config))
    assert set(found) == {"x/a-b-c-keep.txt", "x/a-b.txt"}
