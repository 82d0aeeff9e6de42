"""Which rows and cells a merge has, and where it refuses."""

import pytest
from merge_support import BY_ID, clean, conflicted, marked, merge, refused

BASE = "id,tree,height\n1,elm,21\n2,ash,14\n3,fir,33\n4,cedar,27\n5,birch,21\n"
HEADER, *ROWS = BASE.splitlines(keepends=True)
LOG = "day,kind,mm\nMon,rain,1.5\nMon,snow,1.5\nTue,rain,1.5\nMon,rain,2.5\nTue,rain,2.5\n"
"""No columns short of all three tell its rows apart."""


@pytest.fixture(params=["{}", BY_ID], ids=["inferred", "declared"])
def config(request):
    return request.param


def edit(*replacements, text=BASE):
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert text.count(old) == 1
        text = text.replace(old, new)
    return text


def in_order(*numbers, text=BASE):
    header, *rows = text.splitlines(keepends=True)
    return header + "".join(rows[n - 1] for n in numbers)


def columns(*places, text=BASE):
    rows = (line.split(",") for line in text.splitlines())
    return "".join(",".join(row[n] for n in places) + "\n" for row in rows)


def with_column(cells, text=BASE):
    lines = zip(text.splitlines(), cells.split(","), strict=True)
    return "".join(f"{line},{cell}\n" for line, cell in lines)


TALLER, LARCH = edit("33", "34"), edit("fir", "larch")
OAK, YEW = BASE + "6,oak,30\n", BASE + "7,yew,30\n"
SOIL, AGE = "soil,clay,sand,clay,peat,sand", "age,5,6,5,8,9"
BY_TREE = (2, 5, 4, 1, 3)
CLEAN = {
    "rows added": (YEW, OAK, OAK + "7,yew,30\n"),
    "rows removed": (in_order(1, 3, 4, 5), in_order(1, 2, 4, 5), in_order(1, 4, 5)),
    "the last row removed by both": (
        in_order(1, 2, 3, 4) + "6,oak,30\n",
        in_order(1, 2, 3, 4) + "7,yew,9\n",
        in_order(1, 2, 3, 4) + "6,oak,30\n7,yew,9\n",
    ),
    "the same changes": (
        TALLER + "6,oak,30\n",
        TALLER + "6,oak,30\n7,yew,30\n",
        TALLER + "6,oak,30\n7,yew,30\n",
    ),
    "the same new key": (
        edit("3,fir", "30,fir"),
        edit("3,fir", "30,fir", "27", "28"),
        edit("3,fir", "30,fir", "27", "28"),
    ),
    "two cells of a row": (TALLER, LARCH, edit("fir,33", "larch,34")),
    "a re-sort": (in_order(*BY_TREE), TALLER, in_order(*BY_TREE, text=TALLER)),
    "the same re-sort": (
        in_order(*BY_TREE, text=LARCH),
        in_order(*BY_TREE, text=TALLER),
        in_order(*BY_TREE, text=edit("fir,33", "larch,34")),
    ),
    "a new row in a re-sort": (
        in_order(*BY_TREE),
        BASE + "6,cherry,8\n",
        in_order(2, 5, 4, 6, 1, 3, text=BASE + "6,cherry,8\n"),
    ),
    "two moves": (in_order(2, 1, 3, 4, 5), in_order(1, 2, 3, 5, 4), in_order(2, 1, 3, 5, 4)),
    "a renamed column": (edit("height", "m"), TALLER, edit("height", "m", "33", "34")),
    "a renamed key": (edit("id", "no"), TALLER, edit("id", "no", "33", "34")),
    "a moved column": (
        columns(2, 0, 1),
        TALLER + "6,oak,30\n",
        columns(2, 0, 1, text=TALLER + "6,oak,30\n"),
    ),
    "a removed column": (
        columns(0, 1),
        LARCH + "6,oak,30\n",
        columns(0, 1, text=LARCH + "6,oak,30\n"),
    ),
    "a new column": (with_column(SOIL), TALLER, with_column(SOIL, TALLER)),
    "a new column and a removed row": (
        with_column(SOIL),
        in_order(1, 2, 4, 5),
        in_order(1, 2, 4, 5, text=with_column(SOIL)),
    ),
    "a new column and a new row": (with_column(SOIL), OAK, with_column(f"{SOIL},", OAK)),
    "the same new column": (
        with_column(SOIL, TALLER),
        with_column(SOIL),
        with_column(SOIL, TALLER),
    ),
}


@pytest.mark.parametrize(("ours", "theirs", "expected"), CLEAN.values(), ids=CLEAN)
def test_merges_cleanly_either_way(ours, theirs, expected, config):
    assert clean(BASE, ours, theirs, config=config) == expected
    assert clean(BASE, theirs, ours, config=config) == expected


def test_two_new_columns_come_ours_first():
    assert clean(BASE, with_column(SOIL), with_column(AGE)) == with_column(AGE, with_column(SOIL))


def test_a_clean_merge_says_what_it_combined():
    ours, theirs = with_column(SOIL, edit("height", "m")), edit("1,elm,21\n", "", text=OAK)
    assert merge(BASE, ours, theirs).messages == [
        "merged ours (column 'soil' added, column 'height' renamed 'm') with theirs (1 row added, "
        "1 row removed); 1 added row left blank in 'soil'; rows matched by 'id' (an inferred key)"
    ]


def test_a_value_that_goes_with_its_column_is_mentioned():
    [message] = merge(BASE, columns(0, 1), OAK + "7,yew,\n").messages
    assert "; 'height' also removed from 1 added row;" in message


def test_new_values_in_a_converted_column_are_pointed_out():
    feet = with_column("height,69,46,108,89,69", columns(0, 1))
    [message] = merge(BASE, OAK, feet).messages
    assert "; theirs changed most of 'height', so check 1 value there from ours;" in message
    assert "check" not in merge(BASE, LARCH, feet).messages[0]


ADDED_TWICE = "the two sides added different rows with the same"
KEPT = "it is kept until you remove it again"
CONFLICTS = {
    "one cell": (
        edit("fir,33", "larch,34"),
        edit("33", "35"),
        edit("3,fir,33\n", marked("3,larch,34\n", "3,larch,35\n")),
        ["id 3, height: base 33, ours 34, theirs 35"],
    ),
    "removed and edited": (
        in_order(1, 2, 4, 5),
        TALLER,
        edit("3,fir,33\n", marked("", "3,fir,34\n")),
        ["id 3: ours removed this row, and theirs edited it (height: base 33, theirs 34)"],
    ),
    "one new key": (
        OAK,
        edit("1,elm", "6,yew,30\n1,elm"),
        BASE + marked("6,oak,30\n", "6,yew,30\n"),
        [f"id 6: {ADDED_TWICE} 'id' (tree: ours oak, theirs yew)"],
    ),
    "one new name": (
        OAK,
        BASE + "7,oak,30\n",
        BASE + marked("6,oak,30\n", "7,oak,30\n"),
        [f"id 6: {ADDED_TWICE} 'tree' (tree: ours oak, theirs oak; id: ours 6, theirs 7)"],
    ),
    "a name given twice": (
        LARCH,
        BASE + "6,larch,9\n",
        edit("3,fir,33\n", marked("3,larch,33\n", "3,fir,33\n")) + marked("", "6,larch,9\n"),
        [
            "id 3: ours gave this row the 'tree' that theirs gave to another "
            "(tree: base fir, ours larch, theirs fir)",
            "id 6: theirs gave this row the 'tree' that ours gave to another (tree: theirs larch)",
        ],
    ),
    "two names": (
        edit("height", "m", "33", "34"),
        edit("height", "ft"),
        edit(HEADER, marked("id,tree,m\n", "id,tree,ft\n"), "33", "34"),
        ["column 'height': ours renamed it 'm', and theirs 'ft'"],
    ),
    "a column removed and edited": (
        columns(0, 1),
        TALLER,
        edit("3,fir,33\n", marked("3,fir,\n", "3,fir,34\n")),
        [f"id 3, height: base 33, theirs 34, but ours removed the column; {KEPT}"],
    ),
    "a column removed and renamed": (
        columns(0, 1),
        edit("height", "m"),
        edit(HEADER, marked("id,tree,\n", "id,tree,m\n")),
        [f"column 'height': theirs renamed it 'm', but ours removed it; {KEPT}"],
    ),
    "a column added twice": (
        with_column(SOIL),
        with_column(SOIL.replace("peat", "loam")),
        edit(
            "4,cedar,27,peat\n",
            marked("4,cedar,27,peat\n", "4,cedar,27,loam\n"),
            text=with_column(SOIL),
        ),
        ["id 4, soil: ours peat, theirs loam"],
    ),
    "a column converted under a new row": (
        with_column("feet,69,46,108,89,69", columns(0, 1)),
        OAK,
        with_column("feet,69,46,108,89,69", columns(0, 1)) + marked("", "6,oak,\n"),
        [
            "id 6: theirs added this row with a value in 'height', which ours removed "
            "(height: theirs 30)",
            "1 added row left blank in 'feet'",
        ],
    ),
    "a note on a removed row": (
        with_column("note,,,sick,,"),
        in_order(1, 2, 4, 5),
        edit("3,fir,33,sick\n", marked("3,fir,33,sick\n", ""), text=with_column("note,,,sick,,")),
        ["id 3: theirs removed this row, and ours edited it"],
    ),
    "two re-sorts": (
        in_order(1, 4, 3, 2, 5, text=TALLER),
        in_order(1, 3, 4, 2, 5),
        in_order(1)
        + marked("4,cedar,27\n3,fir,34\n", "3,fir,34\n4,cedar,27\n")
        + ROWS[1]
        + ROWS[4],
        ["the two sides put the same rows in different orders"],
    ),
}


@pytest.mark.parametrize(("ours", "theirs", "text", "messages"), CONFLICTS.values(), ids=CONFLICTS)
def test_marks_only_the_rows_in_conflict(ours, theirs, text, messages, config):
    assert conflicted(BASE, ours, theirs, config=config) == (text, messages)
    assert len(conflicted(BASE, theirs, ours, config=config)[1]) == len(messages)


@pytest.mark.parametrize(
    "theirs", [edit("3,fir", "31,fir"), TALLER, in_order(1, 2, 4, 5), with_column(SOIL)]
)
def test_a_row_is_not_followed_to_another_key(theirs):
    text, [message] = conflicted(BASE, edit("3,fir", "30,fir"), theirs, config=BY_ID)
    assert "<<<<<<< ours\n30,fir,33" in text
    assert message.startswith("id 3: ours seems to have changed the key of this row")


def test_a_row_that_moved_with_its_new_key_is_not_added_twice():
    ours, theirs = (in_order(1, 2, 4, 5) + f"{key},fir,33\n" for key in (30, 31))
    assert conflicted(BASE, ours, theirs, config=BY_ID)[1][0].startswith("id 3: ours seems")


def test_a_removal_is_not_undone_by_a_new_name_in_a_new_place():
    base = "tree,sold\nash,no\nbirch,yes\nelm,no\nfir,yes\noak,no\n"
    theirs = base.replace("birch,yes\n", "")
    assert conflicted(base, theirs + "yew,yes\n", theirs)[1][0].startswith("birch: ours seems")


def test_a_key_of_two_columns():
    base = "site,year,n\n" + "".join(f"{s},{y},7\n" for s in ("Ely", "Rye") for y in (2021, 2022))
    ours = edit("Rye,2021", "Ely,2023,8\nRye,2021", text=base)
    assert clean(base, ours, base + "Rye,2023,8\n") == ours + "Rye,2023,8\n"
    [message] = conflicted(base, ours, base + "Ely,2023,9\n")[1]
    assert message.startswith("Ely, year 2023: the two sides added different rows")


def test_renumbered_rows_are_not_joined_by_their_numbers():
    ours = "id,tree,height\n1,oak,30\n2,elm,21\n3,ash,14\n4,fir,33\n5,cedar,27\n6,birch,21\n"
    assert clean(BASE, ours, TALLER) == ours.replace("33", "34")
    [message] = merge(BASE, ours, TALLER).messages
    assert message.endswith("by 'tree' in ours, and by 'id' in theirs (inferred keys)")


@pytest.mark.parametrize("key", [" 6", "6 ", "6.0"])
def test_padding_does_not_make_a_new_key(key, config):
    _, [message] = conflicted(BASE, OAK, f"{BASE}{key},yew,9\n", config=config)
    assert ADDED_TWICE in message


STOCK = "id,tree,sold\n1,elm,0\n2,ash,0\n3,fir,0\n4,cedar,0\n5,birch,0\n"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (("5,birch,0", "5,oak,0\n6,birch,0"), ("birch,0", "birch,9")),
        (("5,birch,0", "5,oak,0\n6,birch,1"), ("birch,0", "birch,9")),
        (("4,cedar,0\n5", "4"), ("cedar,0", "cedar,9")),
        (("4,cedar,0\n5", "4"), ("5,birch,0\n", "")),
        (("2,ash,0\n3,fir", "2,fir,0\n3,ash"), ("fir,0", "fir,9")),
    ],
    ids=["inserted", "and edited", "removed", "both removed", "exchanged"],
)
def test_a_key_that_went_to_another_row_takes_no_change_along(ours, theirs, config):
    """Each renumbered row differs from the row of its old number in only one cell."""
    versions = edit(*ours, text=STOCK), edit(*theirs, text=STOCK)
    for sides in (versions, versions[::-1]):
        conflicted(STOCK, *sides, config=config)


def test_renumbering_conflicts_only_where_the_other_side_depends_on_it(config):
    ours = edit("4,cedar,0\n5", "4", text=STOCK)
    theirs = edit("elm,0", "elm,9", text=STOCK)
    assert clean(STOCK, ours, theirs, config=config) == ours.replace("elm,0", "elm,9")


def test_a_removal_against_what_may_be_the_same_or_an_edit():
    ours, theirs = (edit("4,cedar,0\n5", key, text=STOCK) for key in "45")
    assert refused(STOCK, ours, theirs, config=BY_ID).startswith("ours either edited row 4 or")


def test_a_value_that_passes_to_an_unlike_row_is_an_edit():
    base = "id,keeper,town,opened\n1,Ann,Ely,1990\n2,Bob,Rye,1985\n3,Cy,Looe,2001\n"
    ours, theirs = edit("1,Ann", "1,Di", "2,Bob", "2,Ann", text=base), base.replace("90", "91")
    assert clean(base, ours, theirs, config=BY_ID) == ours.replace("90", "91")


@pytest.mark.parametrize(
    "settings",
    [
        "ignore_columns: [height]",
        "tolerance: {relative: 0.1}",
        "row_identity: {columns: [id]}, ignore_columns: [tree, height]",
    ],
)
def test_what_reports_ignore_is_still_merged(settings):
    config = f"dataset: {{tables: {{defaults: {{{settings}}}}}}}"
    assert clean(BASE, LARCH, TALLER, config=config) == edit("fir,33", "larch,34")
    assert conflicted(BASE, TALLER, edit("33", "33.0000001"), config=config)
    assert conflicted(BASE, TALLER, in_order(1, 2, 4, 5), config=config)


def test_a_position_is_no_key():
    config = "dataset: {tables: {defaults: {row_identity: {fallback: position}}}}"
    ours = in_order(2, 3, 4, 5)
    assert clean(BASE, ours, edit("14", "15"), config=config) == ours.replace("14", "15")
    assert "no key identifies row 3" in refused(BASE, LARCH, TALLER, config=config)


def test_without_a_key_rows_that_one_side_touched_merge():
    ours, theirs = edit("snow,1.5", "snow,9.5", text=LOG), edit("Tue,rain,1.5\n", "", text=LOG)
    expected = edit("Tue,rain,1.5\n", "", text=ours) + "Wed,rain,1.5\nWed,rain,0.5\n"
    assert clean(LOG, ours + "Wed,rain,1.5\n", theirs + "Wed,rain,0.5\n") == expected


def test_without_a_key_neighbours_that_were_replaced_keep_their_order():
    ours = edit("Tue,rain,1.5", "Tue,rain,7.5", text=LOG)
    theirs = edit("snow,1.5", "snow,9.5", text=LOG)
    assert clean(LOG, ours, theirs) == edit("snow,1.5", "snow,9.5", text=ours)


@pytest.mark.parametrize("new", ["Mon,snow,9.5\n", "Sun,hail,0.1\n"])
@pytest.mark.parametrize(
    "theirs",
    [edit("snow", "sleet", text=LOG), edit("Mon,snow,1.5\n", "", text=LOG), with_column(AGE, LOG)],
)
def test_without_a_key_a_row_that_both_touched_is_left_to_git(new, theirs):
    ours = edit("Mon,snow,1.5\n", new, text=LOG)
    assert refused(LOG, ours, theirs) == "no key identifies row 2, which both sides touched"


def test_a_repeated_key_joins_nothing_but_spoils_no_other_row():
    base = BASE + "3,pine,8\n"
    ours, theirs = edit("33", "34", text=base), edit("fir", "larch", text=base)
    assert "no key identifies row 3" in refused(base, ours, theirs, config=BY_ID)
    ours, theirs = edit("14", "15", text=base), edit("ash", "oak", text=base)
    assert clean(base, ours, theirs, config=BY_ID) == edit("ash,14", "oak,15", text=base)


def test_an_id_that_was_once_repeated_is_still_guarded():
    base = HEADER + "".join(f"{max(n, 1)},T{n},7\n" for n in range(40))
    [message] = conflicted(base, base + "40,T40,7\n", base + "40,T41,7\n")[1]
    assert "the two sides added different rows with the same 'id'" in message


def test_two_removals_of_a_duplicate_do_not_remove_the_row():
    base = BASE + ROWS[0]
    text, messages = conflicted(base, BASE, in_order(2, 3, 4, 5, 1), config=BY_ID)
    assert (text.count(ROWS[0]), len(messages)) == (2, 2)
    assert clean(base, BASE, TALLER, config=BY_ID) == TALLER


def test_a_file_that_both_sides_added():
    assert clean("", OAK, YEW) == OAK + "7,yew,30\n"
    text, _ = conflicted("", BASE, TALLER)
    assert text == edit(ROWS[2], marked(ROWS[2], "3,fir,34\n"))
    assert "different columns" in refused("", BASE, with_column(SOIL))
    assert "no key" in refused("", LOG, LOG.replace("2.5", "3.5"))


def test_a_base_without_rows_still_guards_the_key():
    assert clean(HEADER, in_order(1), in_order(2)) == in_order(1, 2)
    assert conflicted(HEADER, in_order(1), HEADER + "1,oak,30\n")


@pytest.mark.parametrize(
    ("ours", "theirs", "reason"),
    [
        ("", TALLER, "ours is empty"),
        (OAK, LOG, "too few rows of theirs can be matched"),
        (edit("tree,height", "height,tree"), OAK, "ours moved the names of columns"),
        (edit("height", "soil"), with_column(SOIL), "one name to different columns"),
        (columns(1, 0, 2), columns(0, 2, 1), "columns in different orders"),
        (with_column(SOIL), edit("33", "33,tall"), "the rows differ in their number of cells"),
        (BASE.removeprefix(HEADER), OAK, "only some of its versions seem to have a header"),
    ],
)
def test_doubts(ours, theirs, reason):
    assert reason in refused(BASE, ours, theirs)


@pytest.mark.parametrize(
    "values",
    [
        "2 9 10 11 30 100",
        "100 30 11 10 9 2",
        "-5 -1.5 0.25 1e1 12 300",
        "Ash Elm Yew ash elm yew",
        "ash Beech cedar Elm fir Yew",
        "ash ébène elm érable fir yew",
        "A1 A2 A9 A10 A11 B1",
        "30/11/2023 01/12/2023 31/12/2023 02/01/2024 01/02/2024 03/02/2024",
    ],
)
def test_a_sorted_file_stays_sorted(values):
    text = "kind,code\n" + "".join(f"x,{value}\n" for value in values.split())
    base, ours, theirs = (in_order(1, 2, *new, 5, 6, text=text) for new in ((), (4,), (3,)))
    assert clean(base, ours, theirs) == clean(base, theirs, ours) == text


def test_a_file_sorted_by_two_columns_stays_so():
    text = "site,year\nEly,2020\nEly,2021\nEly,2022\nEly,2023\nRye,2019\nRye,2020\nRye,2021\n"
    versions = (in_order(1, 2, *new, 6, 7, text=text) for new in ((), (4, 5), (3,)))
    assert clean(*versions) == text


def test_a_ranking_stays_sorted_when_both_sides_change_scores():
    def ranking(**scores):
        scores = {"ash": 10, "birch": 20, "cedar": 30, "elm": 40, "fir": 50, "oak": 50} | scores
        ranked = sorted(scores.items(), key=lambda item: -item[1])
        return "tree,score\n" + "".join(f"{tree},{score}\n" for tree, score in ranked)

    assert clean(ranking(), ranking(ash=45), ranking(elm=15)) == ranking(ash=45, elm=15)


def test_added_rows_keep_their_neighbours():
    text = "code\n" + "".join(f"{c}7\n" for c in "MCXAQEZB")
    base, ours, theirs = (1, 5, 8), (1, 3, 4, 5, 7, 8), (1, 2, 3, 5, 6, 7, 8)
    assert clean(*(in_order(*rows, text=text) for rows in (base, ours, theirs))) == text


def test_where_git_is_clean_with_the_same_rows_its_result_stands():
    text = "code\n" + "".join(f"{c}7\n" for c in "MCXAQEZBKD")
    ours, theirs = (2, 3, 4, 5, 6, 7, 8, 9, 10, 1), (1, 2, 3, 4, 6, 5, 7, 8, 9, 10)
    expected = in_order(2, 3, 4, 6, 5, 7, 8, 9, 10, 1, text=text)
    assert clean(text, in_order(*ours, text=text), in_order(*theirs, text=text)) == expected


def test_values_can_be_withheld():
    _, messages = conflicted(BASE, TALLER, edit("33", "35"), config="history: {values: never}")
    assert messages == ["row 3 of base, height: values withheld"]


def test_of_very_many_conflicts_all_are_marked_and_the_first_are_told():
    versions = ("id,size\n" + "".join(f"{n},{size}\n" for n in range(1002)) for size in "SML")
    text, messages = conflicted(*versions, config=BY_ID)
    assert messages[999:1001] == [
        "id 999, size: base S, ours M, theirs L",
        "and 2 more conflicts, marked in the file",
    ]
    assert "1001,M\n=======\n0,L\n" in text
