import pytest
from support import TREES, summaries

from binoc_vcs import BinocError
from binoc_vcs.comparison import arguments
from binoc_vcs.comparison.period import Period
from binoc_vcs.comparison.project import Project
from binoc_vcs.workflows import changelog

OAK, YEW = "6,oak,30\n", "7,yew,9\n"


def commit(repo, monkeypatch, when, text, tag=None):
    monkeypatch.setenv("GIT_COMMITTER_DATE", when)
    repo.commit({"t.csv": text}, tag, message=when[:10])


@pytest.fixture
def years(empty, monkeypatch):
    """The oak comes and goes within 2024. In UTC, two of the commits fall in other years."""
    commit(empty, monkeypatch, "2023-12-31T23:30:00-08:00", TREES, "v1")
    commit(empty, monkeypatch, "2024-01-01T00:30:00+09:00", TREES + OAK)
    commit(empty, monkeypatch, "2024-12-31T23:59:59+00:00", TREES + YEW, "v2")
    commit(empty, monkeypatch, "2025-02-01T12:00:00+00:00", TREES + YEW + OAK)
    return empty


def titles(repo, since=None, until=None, revision=None, **options):
    period, project = Period.parse(since, until), Project.find(repo.path)
    return [s.title[:10] for s in changelog.of_history(project, revision, period=period, **options)]


def net(repo, since=None, until=None, names=()):
    period, project = Period.parse(since, until), Project.find(repo.path)
    return arguments.of_revisions(project, names, period=period).changeset()


def test_a_date_means_all_of_its_day_month_or_year_where_the_commit_was_made(years):
    assert titles(years, "2024", "2024") == ["2024-12-31", "2024-01-01"]
    assert titles(years, "2024-12", "2024-12-31") == ["2024-12-31"]
    assert titles(years, until="2023") == ["2023-12-31"]
    assert titles(years, "2025-02-01T13:00+01:00") == ["2025-02-01"]
    assert titles(years, "2025-02-01 12:01") == titles(years, "1 day ago") == []
    assert titles(years, "2024", revision="v1..v2^") == ["2024-01-01"]


def test_a_release_in_the_period_is_counted_from_the_one_before(years):
    assert titles(years, "2024", releases=True) == ["Unreleased", "v2"]
    options = "--releases", "--since", "2024-06", "--until", "2024"
    years.binoc("changelog", *options, "--write")
    written = (years.path / "CHANGELOG.md").read_text()
    assert ("yew" in written, "oak" in written, "[v1]" in written) == (True, False, False)


def test_diff_gives_the_net_change(years):
    said = years.binoc("diff", "--since", "2024", "--until", "2024", "-o", "2024.json")
    assert ("(2023-12-31)" in said, "yew" in said, "oak" in said) == (True, True, False)
    assert years.binoc("extract", "2024.json", "t.csv", "rows_added").endswith(YEW)
    assert "6 rows" in summaries(net(years, until="2024"))["t.csv"]
    assert "2 rows added" in summaries(net(years, "2024"))["t.csv"]
    assert "1 row added" in summaries(net(years, "2020", names=["v2", "HEAD"]))["t.csv"]
    for since, until in ("2024-03", "2024-04"), ("2030", None), (None, "2001"):
        assert not net(years, since, until).changed


def test_a_commit_with_a_date_out_of_order_leaves_no_gap(years, monkeypatch):
    commit(years, monkeypatch, "2024-06-01T12:00:00+00:00", TREES)
    assert titles(years, "2024", "2024") == ["2024-06-01", "2025-02-01", "2024-12-31", "2024-01-01"]


def test_a_shallow_clone_does_not_pass_for_the_start_of_history(years):
    shallow = years.clone("shallow", "--depth", "2")
    assert net(shallow, "2025").changed
    for since, until in ("2024", None), (None, "2023"):
        with pytest.raises(BinocError, match="unshallow"):
            net(shallow, since, until)


@pytest.mark.parametrize("text", ["", "soon", "2024-13", "2024-02-30", "03/04/2024", "9999"])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(BinocError, match="is not a date"):
        Period.parse(text, None)


def test_contradictions_are_refused(years):
    assert "Swap them" in years.error("changelog", "--since", "2025", "--until", "2024")
    assert "--staged" in years.error("diff", "--since", "2025", "--staged")
