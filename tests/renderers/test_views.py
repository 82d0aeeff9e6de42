import os
import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len
from support import EDITED, GROWN, TREES, compare, to_csv

import binoc_vcs
from binoc_vcs.comparison.rendering import renderer
from binoc_vcs.sdk import Report, Section, words

HOSTILE = [
    "<script>x()</script>",
    "**b** _i_ `c` ~~s~~",
    "[a](b) ![c](d)",
    "\n# h",
    "&amp; \\",
    "\x1b[2J",
    "[bold]x",
    "- l",
    "1. n",
    "> q",
]


def hostile():
    name = "<img src=x onerror=x()> *a*.csv" if os.name == "posix" else "[a](b).csv"
    old = to_csv([("id", "<b>c</b>"), *((n, f"v{n}") for n in range(len(HOSTILE)))])
    changeset = compare({name: old}, {name: to_csv([("id", "<b>c</b>"), *enumerate(HOSTILE)])})
    return Report(
        sections=(Section(changeset, "<i>subject</i> [x](y)"),), changelog=True, verbosity="full"
    )


def test_values_stay_text_in_markdown():
    parser = MarkdownIt("commonmark").enable(["strikethrough", "table"])
    page = parser.render(renderer("markdown")(hostile()))
    assert set(re.findall(r"<(\w+)", page)) == {"h1", "h2", "ul", "li", "strong", "em"}
    for value in HOSTILE:
        [token] = (t for t in parser.parse(words.markdown(value)) if t.type == "inline")
        assert "".join(child.content for child in token.children) == words.visible(value)


def test_values_stay_text_in_a_terminal():
    text = renderer("terminal")(hostile())
    assert "\x1b" not in text
    assert "[bold]x" in text


def test_the_terminal_view():
    assert binoc_vcs.render(compare(TREES, GROWN.replace("33", "34")), "terminal").splitlines()[
        -7:
    ] == [
        "~ t.csv",
        "    1 row added (5 → 6); 1 cell changed",
        "                  height",
        "    + oak (id 6)  30",
        "                    height",
        "    ~ cedar (id 3)  33 → 34",
        "    Rows were matched by 'id' (an inferred key)",
    ]


@pytest.mark.parametrize("stat", [False, True])
def test_wide_tables_and_characters_fit_80_columns(stat):
    header = ["id", *(f"列{n}" for n in range(30))]
    old = [[n, *(f"樹木の名前{n}" * 9 for _ in range(30))] for n in range(3)]
    new = [[0, *(cell + "改" for cell in old[0][1:])], *old[1:], [9, *["新" * 50] * 30]]
    name = "長い名前" * 12 + ".csv"
    changeset = compare(
        {name: to_csv([header, *old]), "e.csv": TREES}, {name: to_csv([header, *new]), "e.csv": ""}
    )
    lines = renderer("terminal")(Report(sections=(Section(changeset),), stat=stat)).splitlines()
    assert max(map(cell_len, lines)) <= 80
    assert any(line.startswith("! e.csv") for line in lines)
    assert not stat or len(lines) == 2


def test_verbosities():
    texts = [
        binoc_vcs.render(compare(TREES, EDITED), verbosity=v)
        for v in ("summary", "examples", "full")
    ]
    assert ["cedar" in text for text in texts] == [False, True, True]
    assert ["binoc.pair.name" in text for text in texts] == [False, False, True]
    assert all("an inferred key" in text for text in texts)


@pytest.mark.parametrize("limit", [200, 400, 1500, 3500, 99_000])
def test_a_comment_fits_says_what_it_left_out_and_keeps_alarms(limit):
    after = {
        f"f{n}.csv": TREES + "".join(f"{k + 9},@x{k},1\n" for k in range(n + 1)) for n in range(40)
    }
    changeset = compare(dict.fromkeys([*after, "z.csv"], TREES), after | {"z.csv": ""})
    report = Report(
        sections=(Section(replace(changeset, from_snapshot="a", to_snapshot="b")),), max_chars=limit
    )
    text = renderer("markdown")(report)
    assert len(text) <= limit
    assert text.startswith("<!-- binoc-vcs:report -->\n")
    assert ("Left out" in text) == (limit < 99_000)
    assert "Table emptied" in text or "1 with an alarm" in text
    assert "@x" not in text


def test_unreadable_files_stay_alarms_in_every_view(repo):
    repo.commit({f"data/{name}.csv": f"<html>{name}" for name in "tuv"}, "v3")
    assert repo.binoc("diff", "v2", "v3", "--stat", "--format", "terminal").count("! data/") == 3
    assert "could not be read" in repo.binoc("diff", "v2", "v3", "--max-chars", "400")
    page = repo.binoc("changelog", "--releases", "--format", "html")
    assert ("<b>3</b> alarms" in page, "<td>unknown<" in page) == (True, True)


def test_a_changeset_shows_itself_in_a_notebook():
    assert "1 cell changed" in compare(TREES, EDITED)._repr_html_()
