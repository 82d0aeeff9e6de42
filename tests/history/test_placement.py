"""Where blocks go in a changelog that its maintainers wrote."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from binoc_vcs.history.changelog_file import ChangelogEntry, ChangelogFile

TAGS = ["v2.0", "v1.2", "v1.1"]
BLOCK = re.compile(r"<!-- binoc-vcs:begin (\S+).*?<!-- binoc-vcs:end \S+ -->\r?\n", re.DOTALL)


def written(text, names=TAGS, order=TAGS, incomplete=False):
    entries = {
        name: ChangelogEntry(
            f"## [{name}] - 2024-05-06\n\nIn short.\n\n### Added\n\n- x\n", incomplete
        )
        for name in names
    }
    file = ChangelogFile(Path(), "CHANGELOG.md", text.encode())
    return file.with_entries(entries, order).data.decode()


def sketch(text):
    """The lines that are not blank, with `<tag>` for a block, or `<#tag>` if it has a heading."""
    short = BLOCK.sub(lambda b: f"<{'#' * ('Data changes' not in b[0])}{b[1]}>\n", text)
    return " | ".join(filter(None, short.splitlines()))


@pytest.mark.parametrize(
    "heading",
    [
        "## [v1.2] - 2020-01-02",
        "## 1.2",
        "## 1.2.0 (2020-01-02)",
        "## [1.2](https://example.org/compare/v1.1...v1.2) (2020-01-02)",
        "## 2020-01-02: Version 1.2",
        "## **V1.2**, the spring edition",
        "# trees 1.2",
        "1.2 / 2020-01-02\n================",
    ],
)
def test_a_block_goes_after_the_text_of_the_section_that_its_release_has(heading):
    text = written(f"{heading}\n\n### Fixed\n\n- Ours.\n\n# Licence\n", ["v1.2"])
    assert sketch(text).endswith("### Fixed | - Ours. | <v1.2> | # Licence")
    level = 2 if heading.startswith("##") else 1
    assert f"\n{'#' * level}# Data changes\n\nIn short.\n\n{'#' * level}## Added\n" in text


@pytest.mark.parametrize(
    ("theirs", "expected"),
    [
        ("## 2.0\nA\n## 1.1\nB\n", "## 2.0 | A | <v2.0> | <#v1.2> | ## 1.1 | B | <v1.1>"),
        ("## 1.1\nB\n## 2.0\nA", "## 1.1 | B | <v1.1> | <#v1.2> | ## 2.0 | A | <v2.0>"),
        (
            "## 0.8\n## 0.9\n## Unreleased\n",
            "## 0.8 | ## 0.9 | <#v1.1> | <#v1.2> | <#v2.0> | ## Unreleased",
        ),
        (
            "## Unreleased\n## 3.0\n## 1.1.5\n## 0.9\n",
            "## Unreleased | ## 3.0 | <#v2.0> | <#v1.2> | ## 1.1.5 | <#v1.1> | ## 0.9",
        ),
        (
            "## 2.0\n### From 1.2\nA\n\n---\n\n[2.0]: https://example.org\n",
            "## 2.0 | ### From 1.2 | A | <v2.0> | <#v1.2> | <#v1.1> | --- | [2.0]: https://example.org",
        ),
        (
            "## 2.0\n```\n## 1.2\n```\n<!--\n## 1.1\n-->\n",
            "## 2.0 | ``` | ## 1.2 | ``` | <!-- | ## 1.1 | --> | <v2.0> | <#v1.2> | <#v1.1>",
        ),
        (
            '# 2.0\nA\n\n<a name="1.2"></a>\n## 1.2\nB\n## 1.10\n',
            '# 2.0 | A | <v2.0> | <a name="1.2"></a> | ## 1.2 | B | <v1.2> | ## 1.10 | <#v1.1>',
        ),
        ("## 1.2-rc1\n", "<#v2.0> | <#v1.2> | ## 1.2-rc1 | <#v1.1>"),
        ("# Log\n## About\n## 1.2\n", "# Log | ## About | <#v2.0> | ## 1.2 | <v1.2> | <#v1.1>"),
        ("# Log\n## Spring\n", "# Log | <#v2.0> | <#v1.2> | <#v1.1> | ## Spring"),
    ],
)
def test_new_sections_take_their_place_in_the_order_of_the_file(theirs, expected):
    assert sketch(written(theirs)) == expected
    one_by_one = theirs
    for name in ("v1.2", "v2.0", "v1.1"):
        one_by_one = written(one_by_one, [name])
    assert sketch(one_by_one) == expected


def test_a_new_heading_has_the_level_of_the_others():
    text = written("## 2020\n### Version 1.1\n", ["v2.0"])
    assert "begin v2.0 -->\n### [v2.0] - 2024-05-06\n\nIn short.\n\n#### Added" in text


def test_a_tag_may_be_a_date_or_a_word():
    tags = ["2024-03-01", "spring"]
    text = written("## 2024-03-01\nA\n## Spring (2023-04-01)\nB\n", tags, tags)
    assert (
        sketch(text) == "## 2024-03-01 | A | <2024-03-01> | ## Spring (2023-04-01) | B | <spring>"
    )


def test_an_incomplete_block_is_written_again_where_and_as_it_stands():
    theirs = "## 2.0\nA\n"
    assert written(written(theirs, incomplete=True)) == written(theirs)
    above = written("", ["v1.2"], incomplete=True) + "\n## 1.2\nB\n"
    assert sketch(written(above, ["v1.2"])) == "<#v1.2> | ## 1.2 | B"


def test_a_remark_below_a_block_stays_with_it():
    text = written(written("", ["v2.0"]) + "\nThanks to all.\n", ["v1.2"])
    assert sketch(text) == "<#v2.0> | Thanks to all. | <#v1.2>"


def test_a_byte_order_mark_stays_first():
    text = written(written("\ufeff## 1.1\n", ["v1.2"]), ["v2.0", "v1.1"])
    assert sketch(text) == "\ufeff<#v2.0> | <#v1.2> | ## 1.1 | <v1.1>"


LINES = [
    "# Log",
    "## 2.0",
    "1.2",
    "===",
    "---",
    "### v1.1",
    "## 0.9",
    "```",
    "- a",
    "",
    "> b",
    "\r",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(LINES), max_size=12), st.permutations(TAGS))
def test_every_line_of_the_maintainers_stays_and_each_block_is_there_once(lines, names):
    text = theirs = "\n".join(lines)
    for name in names:
        text = written(text, [name])
    assert sorted(BLOCK.findall(text)) == sorted(TAGS)
    assert [*filter(None, BLOCK.sub("", text).splitlines())] == [*filter(None, theirs.splitlines())]
