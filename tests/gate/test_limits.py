import json

import pytest
from gate_support import faults, people, verdict

from binoc_vcs import BinocError
from binoc_vcs.config import load

P = "people.csv"


def limited(limits, entries="{}"):
    tables = f"{{defaults: {{limits: {{{limits}}}}}, entries: {entries}}}"
    return {".binoc.yaml": f"dataset: {{tables: {tables}}}"}


@pytest.fixture
def repo(empty):
    empty.commit({P: people(range(200))} | limited("rows_removed: 5%"), "base")
    return empty


def test_a_failure_states_the_fault_with_examples_and_how_to_accept_it(repo):
    repo.write({P: people(range(2))})
    done = repo.run("git", "binoc", "check", status=1)
    assert done.stdout.splitlines()[:2] == [
        "people.csv: 198 of 200 rows removed (limit 5%)",
        "  Person 002 (id 2)",
    ]
    assert done.stdout.endswith("  and 193 more\n")
    assert "`Binoc-Accept: rows_removed`" in done.stderr
    assert not faults(repo, accept=["rows-removed"])


def blanked(count):
    rows = people(range(200)).splitlines()
    return "\n".join(
        r.rpartition(",")[0] + "," if 0 < n <= count else r for n, r in enumerate(rows)
    )


@pytest.mark.parametrize(
    ("limits", "within", "beyond", "said"),
    [
        ("rows_removed: 5%", people(range(190)), people(range(189)), "11 of 200 rows removed"),
        ("rows_removed: 0", people(range(900)), people(range(1, 900)), "1 of 200 rows removed"),
        ("rows_added: 0.5%", people(range(201)), people(range(202)), "2 rows added to 200"),
        ("rows_added: 1_000", people(range(1200)), people(range(1201)), "(limit 1,000)"),
        ("cells_changed: 10%", blanked(60), blanked(61), "61 of 600 cells changed"),
        (
            "cells_cleared: 0",
            people(range(200), 2),
            blanked(1),
            "Person 000 (id 0): score '0' → blank",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_each_limit_allows_just_so_much(repo, limits, within, beyond, said):
    repo.commit(limited(limits))
    repo.write({P: within})
    assert not faults(repo)
    repo.write({P: beyond})
    assert said in faults(repo)


@pytest.mark.parametrize(
    "evasion",
    [
        limited("rows_removed: 100%"),
        {".binoc.yaml": None},
        limited("rows_removed: 5%", "{people: {limits: {rows_removed: 100%}}}"),
        {P: None},
        {P: None, "folk.csv": people(range(150))},
        {P: None, "people.jsonl": json.dumps({"id": "0", "name": "Person 000", "score": "0"})},
    ],
)
def test_a_change_cannot_shed_its_limits(repo, evasion):
    repo.write({P: people(range(150))})
    repo.commit(evasion)
    assert "(limit 5%)" in faults(repo, "base", "HEAD")


def test_a_change_cannot_hide_its_cells_behind_new_settings(repo):
    repo.commit(limited("cells_changed: 10"))
    for setting in ("ignore_columns: [score]", "tolerance: {absolute: 999}"):
        repo.write({P: people(range(200), 2)} | limited("", f"{{people: {{{setting}}}}}"))
        assert "198 of 600 cells changed" in faults(repo)


def test_an_entry_overrides_the_defaults_and_new_or_moved_tables_pass(repo):
    repo.commit(limited("rows_removed: 0, rows_added: 0", "{people: {limits: {rows_removed: 20}}}"))
    repo.commit({P: None, "moved.csv": people(range(180)), "new.csv": "a,b\n1,2\n"})
    assert not faults(repo, "HEAD^!")
    repo.write({"moved.csv": people(range(179))})
    assert "(limit 0)" in faults(repo)


def test_records_that_stop_being_a_table_fail_closed(repo):
    repo.commit({"t.json": json.dumps([{"id": n} for n in range(20)])})
    repo.write({"t.json": json.dumps(list(range(2000)))})
    assert "t.json: no longer read as a table" in faults(repo)


def test_what_other_commits_did_is_added_up_around_an_accepted_one(repo):
    repo.commit({P: people(range(192))})
    repo.commit({P: people(range(100))}, message="Close a site\n\nBinoc-Accept: rows_removed")
    assert verdict(repo, "base..HEAD").accepted
    repo.commit({P: people(range(97))})
    assert "103 of 200 rows removed" in faults(repo, "base..HEAD")
    assert not faults(repo, "HEAD~2..HEAD")


def test_limits_are_validated_and_outdate_no_note():
    with pytest.raises(BinocError, match=r"rows_removed must be a count or a percentage"):
        load.parse(limited("rows_removed: 0.05")[".binoc.yaml"].encode(), "c")
    configs = (limited(n)[".binoc.yaml"].encode() for n in ("", "rows_added: 5%"))
    assert len({load.parse(config, "c").fingerprint for config in configs}) == 1


def shards(*parts):
    names = (f"d/part-{n:05}-of-{len(parts):05}.csv" for n in range(len(parts)))
    return dict(zip(names, map(people, parts), strict=True))


@pytest.mark.parametrize("counted", [True, False])
def test_limits_apply_to_a_sharded_table_and_not_to_its_shards(repo, monkeypatch, counted):
    if not counted:
        monkeypatch.setattr("binoc_vcs.rules.shards.counting.cost", lambda shard: 1 << 60)
    before = shards(range(10), range(10, 100), range(100, 400))
    repo.commit(before | {"d/README": "Shards\n"})
    repo.write(shards(range(5), range(10, 100), range(100, 400)))
    assert not faults(repo)
    repo.write(shards(range(10), range(10, 50), range(100, 400)))
    assert "*.csv: 50 of 400 rows removed (limit 5%)" in faults(repo)
    repo.commit(dict.fromkeys(before) | shards(range(250), range(250, 400)))
    assert not faults(repo, "HEAD^!")


def test_damage_to_one_shard_fails_and_a_trailer_covers_the_set(repo):
    sound = shards(range(100), range(100, 200))
    repo.commit(sound, "sharded")
    name, text = next(iter(sound.items()))
    for broken, tag in (text[:-3], "truncated"), ("404: Not Found", "unreadable"):
        repo.write({name: broken})
        assert f"binoc.{tag}" in faults(repo)
    repo.commit(shards(range(50), range(100, 200)), message="x\n\nBinoc-Accept: rows_removed")
    repo.commit(shards(range(50), range(100, 201)))
    assert not faults(repo, "sharded..HEAD")
