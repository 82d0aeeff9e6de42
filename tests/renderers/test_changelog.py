import json
from dataclasses import replace

import pytest
from support import EDITED, GROWN, TREES, compare, to_csv

import binoc_vcs
from binoc_vcs.renderers import markdown
from binoc_vcs.sdk.report import Group, Report, Section

HEADER = ("code", "name", "capital", "area")
LANDS = [(f"L{n:02}", f"Land {chr(65 + n)}", f"Town {chr(90 - n)}", f"{n}7") for n in range(20)]
MOVED = [(*LANDS[0][:2], "Newtown", LANDS[0][3]), *LANDS[1:]]


def notes(before, after, config=None, **style):
    section = Section(compare(before, after, config), "v2", "2024-05-06")
    report = Report(sections=(section,), changelog=True, embedded=True, by_action=True)
    return markdown.render(replace(report, **style))


def as_csv(rows, header=HEADER):
    return to_csv([header, *rows])


def as_json(rows, header=HEADER):
    return json.dumps([dict(zip(header, row, strict=True)) for row in rows])


def headings(text):
    return [line[4:] for line in text.splitlines() if line.startswith("### ")]


def test_a_release_opens_with_what_matters_and_goes_on_by_urgency_and_weight():
    narrow = [row[:3] for row in MOVED[:-1]] + [("L77", "Far", "Port")]
    before = {"a.csv": TREES, "b.csv": TREES, "lands.csv": as_csv(LANDS)}
    after = {
        "a.csv": EDITED,
        "b.csv": TREES + "id,tree,height\n",
        "lands.csv": as_csv(narrow, HEADER[:3]),
    }
    text = notes(before, after)
    assert headings(text) == ["Breaking changes", "Warnings", "Added", "Changed", "Removed"]
    opening = text.split("\n\n")[1]
    assert opening.startswith("lands.csv has 1 column removed, 1 row added, 1 row removed and")
    assert "breaks compatibility in lands.csv (column removed: 'area')" in opening
    assert "needs care in b.csv (the header is repeated" in opening
    changed = text.partition("### Changed")[2]
    assert changed.index("lands.csv") < changed.index("a.csv")
    assert "1 row removed: Land T (L19)" in text


def test_a_table_and_its_exports_are_told_once():
    def files(rows):
        return {
            "lands.csv": as_csv(rows),
            "lands.json": as_json(rows),
            "dist/lands.csv": as_csv(rows),
        }

    text = notes(files(LANDS), files(MOVED))
    assert text.count("Newtown") == 1
    assert "The changes to lands.csv are also in lands.json and dist/lands.csv." in text


def test_what_differs_in_an_export_is_an_exception():
    grown = [*MOVED[:5], (*MOVED[5][:3], "999"), *MOVED[6:]]
    renamed = [*MOVED[:9], ("L09", "Other", *MOVED[9][2:]), *MOVED[10:]]
    before = {"lands.csv": as_csv(LANDS), "dist/lands.json": as_json(LANDS)}
    text = notes(before, {"lands.csv": as_csv(grown), "dist/lands.json": as_json(renamed)})
    source, _, export = text.partition("- **dist/lands.json** (unlike lands.csv): ")
    assert (text.count("Newtown"), "'999'" in source) == (1, True)
    assert ("No change in 'area'" in export, "'Other'" in export) == (True, True)
    assert "are also in" not in text


def test_an_export_that_gained_another_row_is_not_called_the_same():
    before = {"lands.csv": as_csv(LANDS), "lands.json": as_json(LANDS)}
    far, near = ("L77", "Far", "Port", "1"), ("L88", "Near", "Dock", "2")
    text = notes(
        before, {"lands.csv": as_csv([*LANDS, far]), "lands.json": as_json([*LANDS, near])}
    )
    assert ("Far" in text, "Near" in text, "are also in" in text) == (True, True, False)


def test_tables_that_only_share_a_name_are_told_apart():
    before = {"2023/t.csv": TREES, "2024/t.csv": TREES}
    text = notes(before, {"2023/t.csv": EDITED, "2024/t.csv": TREES.replace("40", "41")})
    assert ("'34'" in text, "'41'" in text, "unlike" in text) == (True, True, False)


def test_a_new_table_in_two_formats_is_one_point():
    text = notes({}, {"lands.csv": as_csv(LANDS), "lands.json": as_json(LANDS)})
    assert "- **lands.csv** and **lands.json**: New table (4 columns, 20 rows)" in text


def test_every_changed_field_is_mentioned_though_the_examples_are_few():
    header = ["code", *(f"field{n}" for n in range(40))]
    old = [[f"R{r}", *(f"v{r}.{n}x" for n in range(40))] for r in range(60)]
    new = [
        [f"w{r * r}" if n == r + 1 else v for n, v in enumerate(row)] for r, row in enumerate(old)
    ]
    text = notes(as_csv(old, header), as_csv(new, header))
    assert len(text.splitlines()) <= 30
    assert all(f"field{n} " in text for n in range(40))


@pytest.mark.parametrize("releases", [True, False])
def test_a_section_is_bounded_and_says_what_it_left_out(releases):
    def table(n, rows):
        return to_csv([(f"id{n}", "x"), *((f"r{n}-{r}", r) for r in range(rows))])

    before = {f"t{n}.csv": table(n, 3) for n in range(40)}
    after = {f"t{n}.csv": table(n, 4 + n) for n in range(40)} | {"t0.csv": table(0, 0)}
    text = notes(before, after, by_action=releases)
    assert len(text.splitlines()) <= 30
    assert ("emptied" in text, "**t39.csv**" in text, "**t1.csv**" in text) == (True, True, False)
    shown = text.count("\n- ")
    assert f"Left out for length: {40 - shown} more changes, to t" in text


@pytest.mark.parametrize(
    "style", [{}, {"verbosity": "full"}, {"changelog": False, "max_chars": 9000}]
)
def test_published_text_has_no_tool_talk(style):
    config = "dataset: {tables: [{path: keyed.csv, columns: [id]}, {path: t.csv, columns: [no]}]}"
    faulty, latin = TREES + "5,yew,9\n", "id,name\n1,Zoë\n2,Chloé\n"
    before = {"keyed.csv": faulty, "t.csv": TREES, "latin.csv": latin.encode("cp1252")}
    after = {
        "keyed.csv": faulty.replace("33", "35"),
        "t.csv": GROWN,
        "latin.csv": (latin + "3,René\n").encode("cp1252"),
    }
    copies = {"a.csv": TREES, "b.csv": TREES}, {"a.csv": EDITED, "b.csv": EDITED}
    text = notes(before | copies[0], after | copies[1], config.replace("[no]", "[nr]"), **style)
    assert [talk for talk in ("Claims", "parse.", "declared", "repeated") if talk in text] == []
    assert "which is a guess" in text


def test_a_fault_that_the_change_caused_is_a_warning():
    config = "dataset: {tables: [{path: t.csv, columns: [id]}]}"
    assert "repeated value" in notes(TREES, TREES + "5,yew,9\n", config).partition("### Warn")[2]


def test_a_guess_is_disclosed_once():
    before = {"a.csv": as_csv(LANDS), "b.csv": as_csv(LANDS[:15])}
    text = notes(before, {"a.csv": as_csv(MOVED), "b.csv": as_csv(MOVED[:14])})
    assert text.count("inferred key") == 1
    assert "For a.csv and b.csv: rows were matched by 'code' (an inferred key)." in text


def test_the_settings_for_markdown_apply():
    groups = (Group("New trees", ("binoc.row-addition",)),)
    assert headings(notes(TREES, GROWN, groups=groups)) == ["New trees"]
    for style in ({"max_examples": 0}, {"verbosity": "summary"}):
        text = notes(TREES, GROWN.replace("33", "34"), **style)
        assert ("1 cell changed" in text, "oak" in text, "'34'" in text) == (True, False, False)


def test_the_opening_is_also_plain_text():
    changeset = compare({"my_[trees].csv": TREES}, {"my_[trees].csv": GROWN})
    assert binoc_vcs.render(changeset, "text") == "my_[trees].csv has 1 row added.\n"


def test_a_sentence_that_opens_with_a_path_does_not_change_its_case():
    header, *rows = TREES.splitlines(keepends=True)
    halves = {"a.csv": "".join([header, *rows[:2]]), "b.csv": "".join([header, *rows[2:]])}
    text = notes({"all.csv": TREES}, halves)
    assert ("- all.csv was split" in text, "All.csv" in text) == (True, False)


def test_edited_files_are_named_before_the_edit_that_is_quoted():
    before = {f"flags/{name}.txt": f"{name}\nred\n" for name in "abcde"}
    after = {path: text + "blue\n" * n for n, (path, text) in enumerate(before.items(), 1)}
    assert "- **flags/** (a.txt, b.txt, c.txt, d.txt and e.txt): 5 files edited" in notes(
        before, after
    )


def test_an_export_whose_rows_were_mended_says_so():
    nested = [{"code": code, "names": {"en": name}} for code, name, *_ in LANDS]
    edited = [nested[0] | {"names": {"en": "Far"}}, *nested[1:]]
    flat = [(row["code"], row["names"]["en"], "x") for row in edited]
    ragged = [(row["code"], row["names"]["en"], "x") for row in nested]
    ragged[3:6] = [row[:2] for row in ragged[3:6]]
    header = ("code", "names.en", "note")
    text = notes(
        {"lands.json": json.dumps(nested), "dist/lands.csv": as_csv(ragged, header)},
        {"lands.json": json.dumps(edited), "dist/lands.csv": as_csv(flat, header)},
    )
    assert "(unlike lands.json): Rows with more or fewer cells than the header went from 3" in text

    for name, link in (("Far", "\n  - Rows"), ("Else", "; rows")):  # as in the source, and not
        narrow = as_csv([(flat[0][0], name), *(row[:2] for row in flat[1:])], header[:2])
        text = notes(
            {"lands.json": json.dumps(nested), "dist/lands.csv": as_csv(ragged, header)},
            {"lands.json": json.dumps(edited), "dist/lands.csv": narrow},
        )
        assert "breaks compatibility in dist/lands.csv (column removed: 'note')" in text
        assert f"Column removed: 'note'{link} with more or fewer cells than the header" in text
