"""What moved in the columns of a table that gained or lost many rows."""

import random

import drift
import pytest
from datasets_support import WRITERS, as_csv, lines, sharded, tagged, the_set
from support import compare, node

import binoc_vcs


def people(start, count, fraud=0.05, blank=0.02, countries=("US", "DE"), unit=1, youngest=18):
    dice = random.Random(start)
    return [
        {
            "user_id": n,
            "day": f"2024-{n // 1000 + 1:02}-01",
            "age": dice.randint(youngest, youngest + 60),
            "income": None if dice.random() < blank else round(dice.gammavariate(5, 1e4) * unit, 2),
            "country": dice.choice(countries),
            "label": "fraud" if dice.random() < fraud else "ok",
        }
        for n in range(start, start + count)
    ]


OLD = people(0, 1500)
DRIFTED = OLD + people(1500, 500, 0.5, 0.45, ("US", "DE", "BR"))


def facts(old, new):
    told = lines(compare(as_csv(old), as_csv(new)))
    return [line[4:] for line in told if line.startswith("  - '") and "': " in line]


def test_shares_new_values_and_blanks():
    assert facts(OLD, DRIFTED) == [
        "'income': blanks went from 2% to 14%",
        "'country': new value 'BR' (8% of rows)",
        "'label': 'fraud' went from 5% to 16%",
    ]
    assert facts(DRIFTED, OLD)[1] == "'country': vanished value 'BR' (formerly 8% of rows)"


def test_the_range_and_the_median():
    unknown = [row | {"age": -1} for row in people(1500, 100)]
    assert facts(OLD, OLD + unknown) == [
        "'age': the minimum went from 18 to -1 (100 values below 18)"
    ]
    assert facts(OLD + unknown, OLD) == ["'age': the minimum went from -1 to 18"]
    [older] = facts(OLD, people(2000, 1500, youngest=38))
    assert older.startswith("'age': the median went from 4")


@pytest.mark.parametrize(
    ("new", "said"),
    [
        (
            people(2000, 1500, unit=100),
            "values are about 100 times as large, as if in another unit",
        ),
        (people(2000, 1500, unit=0.001), "values are about 1,000 times smaller, as if in another"),
        (OLD + people(1500, 800, unit=100), "values in the new rows are about 100 times as large"),
        (people(2000, 1500, unit=5), "times as large (median"),
    ],
)
def test_a_change_of_scale(new, said):
    [fact] = facts(OLD, new)
    assert (fact.startswith("'income'"), said in fact) == (True, True)


def test_more_of_the_same_and_a_few_odd_rows_say_nothing():
    for new in (OLD + people(1500, 500), people(2000, 1500), OLD + people(1500, 30, fraud=1)):
        found = node(compare(as_csv(OLD), as_csv(new)))
        assert "profile" not in found.details
        assert "binoc.distribution-shift" not in found.tags


def test_the_details_hold_a_chart_and_are_the_same_however_the_table_is_read():
    new = DRIFTED + [row | {"age": -1} for row in people(2000, 100)]
    profile = node(compare(as_csv(OLD), as_csv(new))).details["profile"]
    assert sum(profile["label"]["after"]["values"].values()) == profile["label"]["after"]["rows"]
    age = profile["age"]
    assert (age["moved"], age["before"]["minimum"], age["after"]["minimum"]) == (
        ["minimum"],
        18,
        -1,
    )
    assert [sum(age[when]["counts"]) for when in ("before", "after")] == [1500, 2100]
    assert len(age["bins"]) == len(age["after"]["counts"]) + 1

    def padded(rows):  # so wide that it is streamed
        return WRITERS["parquet"]([row | dict.fromkeys(map(str, range(40)), 0) for row in rows])

    streamed = compare({"t.parquet": padded(OLD)}, {"t.parquet": padded(new)})
    assert node(streamed, "t.parquet").details["profile"] == profile


def test_a_new_shard_is_profiled_against_the_whole_table():
    old = sharded(OLD, 3, "part-{n}")
    whole = the_set(compare(old, old | {"part-3.csv": as_csv(DRIFTED[1500:])}))
    assert whole.details["profile"]["label"]["before"]["rows"] == 1500


def test_no_value_is_stored_where_none_may_be(repo):
    repo.commit({"t.csv": as_csv(OLD), ".binoc.yaml": "history: {values: never}"})
    repo.commit({"t.csv": as_csv(DRIFTED + [row | {"age": -777} for row in people(2000, 100)])})
    [changeset] = binoc_vcs.changelog("HEAD~..HEAD", repo=repo.path)
    stored = binoc_vcs.render(changeset, "json")
    assert tagged(changeset, "distribution-shift") == ["t.csv"]
    assert not [value for value in ("fraud", "BR", "-777") if value in stored]
    assert "'label': the shares of its values changed" in stored


def test_fresh_samples_raise_hardly_any_alarm():
    trials = [(seed, change) for seed in range(20) for change in drift.CHANGES]
    assert sum(bool(drift.moved(*trial, largest=500)) for trial in trials) <= 1
