"""Properties of every alignment, and floors on how well rows are paired."""

import random

import identities
import numpy as np
import pairing
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from binoc_vcs.sdk.data import Table
from binoc_vcs.sdk.data.semantics import TableSettings
from binoc_vcs.tables.align.alignment import Basis
from binoc_vcs.tables.align.matching import align
from binoc_vcs.tables.read.sides import open_sides

quick = settings(max_examples=120, derandomize=True, deadline=None, database=None)


def aligned(*versions):
    """Each version is a header and then its rows."""
    tables = (
        Table(columns=header, read=lambda rows=rows: [rows], format="CSV")
        for header, *rows in versions
    )
    return align(*open_sides(*tables, TableSettings()), TableSettings())


def decided(alignment):
    pairs = alignment.partner.tolist(), alignment.basis.tolist()
    return *pairs, set(alignment.key_names), alignment.renamed, alignment.uncertain


@st.composite
def realistic(draw):
    family, seed = draw(st.sampled_from(identities.FAMILIES)), draw(st.integers(0, 10**6))
    header, *sides = family(random.Random(seed))
    renamed = [*header[:-1], "other"] if draw(st.booleans()) else header
    return [
        [names, *([str(cell) for cell in row] for row in side.values())]
        for names, side in zip((header, renamed), sides, strict=True)
    ]


@st.composite
def full_of_ties(draw):
    width = draw(st.integers(1, 4))
    row = st.lists(st.sampled_from(["a", "A", "b", "1", "2", ""]), min_size=width, max_size=width)
    return [[list("pqrs"[:width]), *draw(st.lists(row, max_size=9))] for _ in "ab"]


versions = st.one_of(realistic(), full_of_ties())


@quick
@given(versions)
def test_swapping_the_sides_gives_the_inverse(pair):
    assert decided(aligned(*pair).inverse()) == decided(aligned(*pair[::-1]))


@quick
@given(versions, st.randoms(use_true_random=False))
def test_the_order_of_the_columns_changes_nothing(pair, dice):
    orders = [dice.sample(range(len(side[0])), len(side[0])) for side in pair]
    shuffled = [[[row[n] for n in o] for row in side] for side, o in zip(pair, orders, strict=True)]
    assert decided(aligned(*shuffled)) == decided(aligned(*pair))


def test_alignments_compose_and_are_as_sure_as_their_least_sure_step():
    first = [
        ["id", "tree", "m", "gone"],
        *([f"T{n}", f"tree {n}", f"{n}.5", "x"] for n in range(6)),
    ]
    second = [["id", "tree", "metres"], *(row[:3] for row in first[2:]), ["T9", "new", "9.5"]]
    second[1][2] = "7.25"
    third = [["metres", "id", "tree"], *([m, key, tree] for key, tree, m in second[:0:-1])]
    whole = aligned(first, second).then(aligned(second, third))
    assert whole.partner.tolist() == [-1, 5, 4, 3, 2, 1]
    assert whole.basis.tolist() == [Basis.UNPAIRED, Basis.INFERRED_KEY, *[Basis.IDENTICAL] * 4]
    assert (whole.renamed, whole.spare) == ({"m": "metres"}, ([3], []))
    assert np.array_equal(whole.unpaired[1], [0])


FLOORS = {
    "correlated_columns": (117, 0),
    "skewed_categories": (125, 0),
    "small_counts": (56, 0),
    "rolling_panel": (168, 0),
    "daily_series": (60, 2),
    "renumbered_ids": (1475, 1),
    "replaced_in_place": (100, 0),
    "sorted_file": (110, 2),
    "shuffled_file": (95, 0),
    "heavy_churn": (89, 2),
    "text_with_typos": (209, 0),
}
"""For each family, the least right pairs and the most wrong ones on the first seeds."""


@pytest.mark.parametrize("family", identities.FAMILIES, ids=lambda family: family.__name__)
def test_pairing_is_no_worse_than_it_was(family):
    found = pairing.score(pairing.generated(family, range(15)))
    right, wrong = FLOORS[family.__name__]
    assert found["right"] >= right
    assert found["wrong"] <= wrong


@pytest.mark.parametrize(("title", "paired"), [("{}e", True), ("Quite another", False)])
def test_a_near_spelling_is_evidence(title, paired):
    dice = random.Random(1)
    rows = [[identities.word(dice) * 2, f"shelf {n % 8}"] for n in range(60)]
    after = [*rows[:30], [title.format(rows[30][0][:-1] + "x"), rows[30][1]], *rows[31:]]
    found = aligned([["title", "shelf"], *rows], [["title", "shelf"], *after])
    assert (found.partner[30] == 30) == paired


@pytest.mark.parametrize("variety", [2, 10_000])
def test_many_renamed_columns_are_followed_wherever_they_went(variety):
    dice, width = np.random.default_rng(1), 80
    old, order = dice.integers(0, variety, (60, width)), dice.permutation(width)
    new = old[:, order]
    new[dice.integers(0, len(new), width), np.arange(width)] += 1
    pair = [
        [["id", *(f"{prefix}{n}" for n in range(width))]]
        + [[f"r{n}", *map(str, row)] for n, row in enumerate(cells)]
        for prefix, cells in (("a", old), ("b", new))
    ]
    alignment = aligned(*pair)
    assert alignment.columns == {0: 0} | {i + 1: j + 1 for j, i in enumerate(order.tolist())}
    assert decided(alignment.inverse()) == decided(aligned(*pair[::-1]))
