"""What `git binoc log` finds, and how it reads."""

import pytest
from row_history_support import CODES, RENAMED, History, without

KEY = {".binoc.yaml": "dataset: {tables: {defaults: {row_identity: {columns: [code]}}}}"}
SORTED = "".join([CODES.splitlines(True)[0], *reversed(CODES.splitlines(True)[1:])])
NO_CHAD = without(CODES, "TCD")


def test_a_tables_life(empty):
    moved = {"t.csv": None, "codes.csv": RENAMED + "MLI,Mali,Bamako,1240\n"}
    history = History(empty, CODES, {"README": "Codes"}, SORTED, moved)
    assert history.run("log", "codes.csv") == (
        "#4  2024-01-04  author4  7 × 4  Moved from t.csv; 1 row added (6 → 7); 1 cell changed; "
        "rows reordered  (Step 4)\n"
        "#3  2024-01-03  author3  6 × 4  Rows reordered (content unchanged)  (Step 3)\n"
        "#1  2024-01-01  author1  6 × 4  New table (4 columns, 6 rows)  (Step 1)\n"
    )
    assert history.log("codes.csv")[-1] == {
        "commit": 1,
        "author": "author1",
        "date": "2024-01-01",
        "subject": "Step 1",
        "path": "t.csv",
        "rows": 6,
        "columns": 4,
        "summary": "New table (4 columns, 6 rows)",
    }
    assert history.log("t.csv")[0]["summary"] == "Moved to codes.csv"


def test_a_cell_through_a_sort_a_respelling_and_a_renamed_column(empty):
    respelled = RENAMED.replace("784", "784.0")
    history = History(empty, CODES, SORTED, RENAMED, respelled, respelled.replace("name", "title"))
    assert history.run("log", "t.csv", "--row", "TUR", "--column", "title", "--key", "code") == (
        "#5  2024-01-05  author5  [column 'name' was renamed to 'title']  (Step 5)\n"
        "#3  2024-01-03  author3  name 'Turkey' → 'Türkiye'  (Step 3)\n"
        "#1  2024-01-01  author1  Turkey (TUR) added, with name 'Turkey'  (Step 1)\n"
    )
    whole = history.run("log", "t.csv", "--row", "TUR")
    assert "#4  2024-01-04  author4  area '784' → '784.0' [respelled]  (Step 4)" in whole
    assert whole.endswith("\nRows are known by 'code' (an inferred key).\n")
    assert "ask for that name" in history.run("log", "t.csv", "--column", "name")


def test_a_column_and_a_value(empty):
    padded = NO_CHAD.replace("2\n", "2.0\n").replace("4\n", "4.0\n")
    history = History(empty, KEY | {"t.csv": CODES}, RENAMED, NO_CHAD, padded)
    assert history.events("t.csv", f"{history.id(1)}..", column="name") == [
        (3, "modify", "TUR", "name", "Türkiye", "Turkey"),
        (3, "remove", "TCD", "name", "Chad", None),
        (2, "modify", "TUR", "name", "Turkey", "Türkiye"),
    ]
    assert history.events(value="Chad") == [
        (3, "remove", "TCD", "name", "Chad", None),
        (1, "add", "TCD", "name", None, "Chad"),
    ]
    assert [e[0] for e in history.events(value="Turkey", row="TUR", column="name")] == [3, 2, 1]
    assert history.events(value="Turkey", column="capital") == []
    assert "[respelled], and 2 other cells  (Step 4)" in history.run(
        "log", "t.csv", "--column", "area"
    )
    assert history.run("log", "t.csv", "--value", "ankara").startswith(
        "No change was found.\nNearest values: 'Ankara'"
    )


def test_a_range_and_a_period_limit_the_commits(empty):
    history = History(empty, *(CODES.replace("784", str(n)) for n in range(1, 6)))
    assert [r["commit"] for r in history.log("t.csv", "HEAD~3..HEAD~1")] == [4, 3]
    assert [r["commit"] for r in history.log(since="2024-01-02", until="2024-01-03")] == [3, 2]
    assert history.events(row="TUR", since="2024-01-05") == [(5, "modify", "TUR", "area", "4", "5")]
    assert history.run("log", "t.csv", "--since", "2030") == "No change was found.\n"
    assert "is a range" in history.run("blame", "t.csv", "HEAD~..HEAD")


@pytest.mark.parametrize("config", [{}, KEY])
@pytest.mark.parametrize("name", ["TUR", "TRK", "name=Turkey"])
def test_a_row_is_followed_through_a_new_key_by_any_of_its_names(empty, config, name):
    rekeyed = CODES.replace("TUR", "TRK")
    history = History(
        empty, config | {"t.csv": CODES}, rekeyed, rekeyed.replace("Turkey", "Türkiye")
    )
    assert history.events(row=name) == [
        (3, "modify", "TRK", "name", "Turkey", "Türkiye"),
        (2, "modify", "TRK", "code", "TUR", "TRK"),
        (1, "add", "TUR", None, None, None),
    ]
    assert "'TUR' → 'TRK' [row matched by likeness]" in history.run("log", "t.csv", "--row", name)


def test_a_row_that_is_gone_and_one_that_came_back(empty):
    history = History(
        empty, KEY | {"t.csv": CODES}, NO_CHAD, CODES.replace("1284", "1285"), NO_CHAD
    )
    assert history.run("log", "t.csv", "--row", "TCD") == (
        "#4  2024-01-04  author4  Chad (TCD) removed  (Step 4)\n"
        "#3  2024-01-03  author3  Chad (TCD) restored  (Step 3)\n"
        "                              area '1284' → '1285' [since its removal]\n"
        "#2  2024-01-02  author2  Chad (TCD) removed  (Step 2)\n"
        "#1  2024-01-01  author1  Chad (TCD) added  (Step 1)\n"
    )


def test_a_key_that_passed_to_another_row_does_not_join_their_histories(empty):
    rekeyed = CODES.replace("TUR", "TRK")
    history = History(empty, KEY | {"t.csv": CODES}, rekeyed, rekeyed + "TUR,Turan,Khiva,5\n")
    assert history.events(row="TUR") == [(3, "add", "TUR", None, None, None)]
    assert "another row, which became Turkey (TRK)" in history.run("log", "t.csv", "--row", "TUR")


def test_a_fault_in_history_does_not_block_it(empty):
    strict = KEY[".binoc.yaml"].replace("[code]", "[code], on_duplicate_key: error")
    twice = CODES + "PER,Peru,Cusco,1\n"
    history = History(empty, {".binoc.yaml": strict, "t.csv": CODES}, twice, RENAMED)
    assert [record["rows"] for record in history.log()] == [6, 7, 6]
    assert history.blame()["PER"] == 1
    assert "fits 2 rows" in history.run("blame", "t.csv", "HEAD~", "--row", "PER")


def test_a_list_without_a_header_asks_for_the_setting(empty):
    history = History(empty, "apple\npear\nplum\nfig\n", "fig\napple\npear\nplum\nkiwi\n")
    assert "set parse.header to false" in history.run("blame", "t.csv")
    assert "set parse.header to false" in history.run("log", "t.csv", "--value", "fig")
    empty.write({".binoc.yaml": "dataset: {tables: {defaults: {parse: {header: false}}}}"})
    assert history.blame() == {"fig": 1, "apple": 1, "pear": 1, "plum": 1, "kiwi": 2}


def test_a_deleted_table_still_has_its_history(empty):
    history = History(empty, CODES, RENAMED, {"t.csv": None, "README": "Gone"})
    assert [e[:2] for e in history.events(row="TUR")] == [(3, "remove"), (2, "modify"), (1, "add")]
    assert [(r["commit"], r["rows"]) for r in history.log()] == [(3, 0), (2, 6), (1, 6)]


def test_a_merge_is_followed_into_the_branch_whose_value_it_kept(empty):
    history = History(empty, CODES)
    ours = history.commit(CODES.replace("Turkey", "Turquie").replace("Lima", "Cusco"), 1)
    theirs = history.commit(RENAMED, 1)
    merge = history.commit(RENAMED.replace("Lima", "Cusco").replace("784", "783"), ours, theirs)
    assert history.events(row="TUR") == [
        (merge, "modify", "TUR", "area", "784", "783"),
        (theirs, "modify", "TUR", "name", "Turkey", "Türkiye"),
        (1, "add", "TUR", None, None, None),
    ]
    assert [e[0] for e in history.events(column="name") if e[1] == "modify"] == [theirs]
    assert [r["commit"] for r in history.log()] == [merge, theirs, ours, 1]


def test_a_row_that_a_merge_left_out_was_removed_there(empty):
    history = History(empty, NO_CHAD)
    ours, theirs = history.commit(without(RENAMED, "TCD"), 1), history.commit(CODES, 1)
    merge = history.commit(without(RENAMED, "TCD").replace("784", "783"), ours, theirs)
    assert [e[:2] for e in history.events(row="TCD")] == [(merge, "remove"), (theirs, "add")]


def test_keys_of_several_parts_and_tables_without_one(empty):
    old = "town,year,trees\nAsh,2020,1\nAsh,2021,1\nElm,2020,1\nElm,2021,2\n"
    history = History(empty, old, old.replace("Elm,2020,1", "Elm,2020,5"))
    for name in ("Elm,2020", "Elm, 2020", "town=Elm,year=2020", "row 3"):
        found = history.events(row=name, key=["town", "year"])
        assert found[0] == (2, "modify", "Elm,2020", "trees", "1", "5")
    assert history.run("log", "t.csv", "--row", "town=Elm", "--key", "town,year") == (
        "error: 'town=Elm' fits 2 rows of t.csv:\n"
        "  Elm, year 2020: --row Elm,2020\n"
        "  Elm, year 2021: --row Elm,2021"
    )


@pytest.mark.parametrize("command", ["log", "blame"])
def test_unknown_names_list_the_nearest(empty, command):
    history = History(empty, {"data/codes.csv": CODES, "README.md": "Codes\n"})

    def error(*argv):
        said = history.run(command, *argv)
        assert said.startswith("error: ")
        return said

    assert "Nearest tables: 'data/codes.csv'." in error("code.csv")
    assert "is not one table. Nearest tables: 'data/codes.csv'." in error("data")
    assert "is not one table" in error("README.md")
    assert "Nearest keys: 'TUR'" in error("data/codes.csv", "--row", "TURK")
    assert "Nearest values of 'name': 'Turkey'" in error("data/codes.csv", "--row", "name=Turky")
    assert "Nearest columns: 'capital'" in error("data/codes.csv", "--column", "Capitol")
    assert "Nearest columns: 'code'" in error("data/codes.csv", "--key", "cod")
    assert "is empty" in error("data/codes.csv", "--column", "")
    assert "The path '../t.csv' is outside" in error("../t.csv")
    assert "Unknown revision 'v9'" in error("data/codes.csv", "v9")
