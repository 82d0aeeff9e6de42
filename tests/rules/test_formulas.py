"""A changed formula is told, with its cell, and one that only shifted is not."""

import io

import pytest
import xlwt
from files import xlsx, zipped
from support import compare, node, summaries

from binoc_vcs.rules import references

ITEMS = [("ash", 2, 3), ("elm", 4, 5), ("fir", 6, 7), ("oak", 8, 9)]


def sales(items=ITEMS, formula="=B{0}*C{0}", above=0, total="=SUM(D{}:D{})"):
    """A table with a formula in each row, and a total below."""
    first = 2 + above
    rows = [(*item, formula.format(first + n, first + len(items))) for n, item in enumerate(items)]
    last = ("Total", None, None, total.format(first, first + len(items) - 1))
    return [*[()] * above, ("tree", "price", "count", "sum"), *rows, last]


def changed(old, new, **more):
    return compare(
        {"t.xlsx": xlsx(old, **more.get("before", {}))},
        {"t.xlsx": xlsx(new, **more.get("after", {}))},
    )


def told(changeset):
    return [
        (example.locator["at"], example.before, example.after)
        for found in changeset.root.walk()
        for block in found.detail_blocks
        if block.label == "Formula"
        for example in block.examples
    ]


def test_a_changed_formula_is_told_with_its_cell():
    new = sales()
    new[1] = (*ITEMS[0], "=B2+C2")
    changeset = changed(sales(), new)
    assert summaries(changeset) == {"t.xlsx/>t": "1 formula changed (D2)"}
    assert "binoc.formula-change" in node(changeset, "t.xlsx/>t").tags
    assert told(changeset) == [("D2", "=B2*C2", "=B2+C2")]


def test_a_change_that_was_filled_down_is_told_once():
    changeset = changed(sales(), sales(formula="=B{0}+C{0}"))
    assert summaries(changeset) == {"t.xlsx/>t": "4 formulas changed (D2:D5)"}
    assert told(changeset) == [("D2 and 3 more below it", "=B2*C2", "=B2+C2")]


@pytest.mark.parametrize("formula", ["=B{0}*C{0}", "=B{0}/$D${1}", "=SUM(B{0}:C{0})*D{1}"])
@pytest.mark.parametrize(
    ("items", "above"),
    [
        ([("yew", 1, 1), *ITEMS], 0),
        ([*ITEMS, ("yew", 1, 1)], 0),
        (ITEMS[1:], 0),
        (ITEMS[::-1], 0),
        (ITEMS, 2),
    ],
    ids=["inserted", "appended", "removed", "sorted", "pushed down"],
)
def test_rows_that_shifted_change_no_formula(formula, items, above):
    assert not told(changed(sales(formula=formula), sales(items, formula, above)))


def test_a_change_among_shifted_rows_is_found():
    new = sales([("yew", 1, 1), *ITEMS])
    new[3] = (*ITEMS[1], "=B4*C5")
    assert told(changed(sales(), new)) == [("D4", "=B3*C3", "=B4*C5")]


def test_a_range_that_lost_a_row_changed():
    assert told(changed(sales(), sales(total="=SUM(D{}:D4)"))) == [
        ("D6", "=SUM(D2:D5)", "=SUM(D2:D4)")
    ]


def test_an_inserted_column_changes_no_formula():
    old = [("tree", "price", "count", "sum"), ("ash", 2, 3, "=B2*C2"), ("elm", 4, 5, "=B3*C3")]
    new = [
        ("tree", "price", "site", "count", "sum"),
        ("ash", 2, "N", 3, "=B2*D2"),
        ("elm", 4, "S", 5, "=B3*D3"),
    ]
    assert summaries(changed(old, new)) == {"t.xlsx/>t": "Column added: 'site'"}


def test_a_formula_that_was_typed_over_or_stands_alone():
    old = [("tree", "sum"), ("ash", "=1+1"), (), (None, "=B2*2")]
    new = [("tree", "sum"), ("ash", None), (), (None, "=B2*3"), (None, None, "=NOW()")]
    assert told(changed(old, new)) == [
        ("B2", "=1+1", None),
        ("B4", "=B2*2", "=B2*3"),
        ("C5", None, "=NOW()"),
    ]


@pytest.mark.parametrize(
    ("name", "row", "changes"), [("Data", 4, 0), ("Stock", 4, 0), ("Data", 5, 1)]
)
def test_a_reference_follows_another_sheet_as_it_shifts_or_is_renamed(name, row, changes):
    header = ("tree", "price", "count")
    old, new = (
        [("what", "value"), ("elm", f"={target}")] for target in ("Data!B3", f"{name}!B{row}")
    )
    more = {"before": {"Data": [header, *ITEMS]}, "after": {name: [header, ("yew", 1, 1), *ITEMS]}}
    assert len(told(changed(old, new, **more))) == changes


def test_a_shared_formula_equals_its_copies_written_out():
    def book(*formulas):
        rows = "".join(
            f"<row><c><v>{n}</v></c><c>{f}<v>0</v></c></row>" for n, f in enumerate(formulas, 5)
        )
        link = (
            '<Relationships><Relationship Id="r" Type="/worksheet" Target="t.xml"/></Relationships>'
        )
        sheet = '<sheet name="t" r:id="r"/>'
        parts = {
            "xl/workbook.xml": f'<workbook xmlns:r="r"><sheets>{sheet}</sheets></workbook>',
            "xl/_rels/workbook.xml.rels": link.replace("t.xml", "worksheets/t.xml"),
            "xl/worksheets/t.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        }
        return {"t.xlsx": zipped(**parts)}

    shared = book('<f t="shared" si="0">A1*A$1</f>', '<f t="shared" si="0"/>')
    assert (
        "binoc.format-only"
        in node(compare(shared, book("<f>A1*A$1</f>", "<f>A2*A$1</f>")), "t.xlsx").tags
    )
    assert told(compare(shared, book("<f>A1*A$1</f>", "<f>A2</f>"))) == [("B2", "=A2*A$1", "=A2")]


def test_formulas_in_xls():
    def book(formula):
        made = xlwt.Workbook()
        sheet = made.add_sheet("t")
        for column, (name, value) in enumerate([("id", 1), ("sum", xlwt.Formula(formula))]):
            sheet.write(0, column, name)
            sheet.write(1, column, value)
        made.save(data := io.BytesIO())
        return {"t.xls": data.getvalue()}

    assert told(compare(book("A2*2"), book("SUM(A2;t!A2)"))) == [("B2", "=A2*2", "=SUM(A2,t!A2)")]


def test_formulas_are_not_quoted_where_values_may_not_be_shown(empty):
    empty.commit({".binoc.yaml": "history: {values: never}", "t.xlsx": xlsx(sales())})
    empty.commit({"t.xlsx": xlsx(sales(formula="=B{0}*1234"))})
    text = empty.binoc("changelog", "HEAD~..HEAD")
    assert "4 formulas changed (D2:D5)" in text
    assert "1234" not in text


@pytest.mark.parametrize(
    ("formula", "copied"),
    [
        ("=A1+$A1+A$1+$A$1", "=B3+$A3+B$1+$A$1"),
        ("=SUM(Z:Z,1:2,'A1 b'!A1:B2)", "=SUM(AA:AA,3:4,'A1 b'!B3:C4)"),
        ('=LOG10(A1)&"A1"&T1[A1]&1E5&my.A1', '=LOG10(B3)&"A1"&T1[A1]&1E5&my.A1'),
    ],
)
def test_only_references_move_when_a_formula_is_copied(formula, copied):
    assert references.moved(formula, 2, 1) == copied
