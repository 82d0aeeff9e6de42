"""A merge keeps the bytes of delimited text and JSON Lines."""

import pytest
from merge_support import clean, conflicted, marked, merge, refused

from binoc_vcs.rules.merge import delimited

BASE = "id,tree,height\n1,elm,21\n2,érable,14\n3,fir,33\n4,cedar,27\n5,birch,21\n"
OURS = BASE.replace("33", "34") + "6,oak,30\n"
THEIRS = BASE.replace("fir", "fir; noble") + '7,"yew, Irish",9\n'
MERGED = OURS.replace("fir", "fir; noble") + '7,"yew, Irish",9\n'
BARE = ["".join(f"T{row}" for row in t.splitlines(True)[1:]) for t in (BASE, OURS, THEIRS, MERGED)]
"""The four without their header, and with codes for ids."""


def quoted(text):
    text = text.replace('"yew, Irish"', "YEW")
    lines = ('"' + line.replace(",", '","') + '"\n' for line in text.splitlines())
    return "".join(lines).replace("YEW", "yew, Irish").encode()


def semicolons(text):
    text = text.replace(",", ";").replace('"yew; Irish"', "yew, Irish")
    return text.replace("fir; noble", '"fir; noble"').encode()


FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text[:-1].encode(),
    "blank lines": lambda text: (text.replace("\n3,", "\n\n3,") + "\n \n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a BOM": lambda text: text.encode("utf-16-be"),
    "title": lambda text: f"Trees of the park\n\n{text}".encode(),
    "comments": lambda text: f'# A "census, of sorts\n# CC0\n{text}'.encode(),
    "sep line": lambda text: b"sep=;\n" + semicolons(text),
    "semicolons": semicolons,
    "quoted": quoted,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_form_is_kept_and_a_new_one_is_followed(form):
    assert clean(form(BASE), form(OURS), form(THEIRS)) == form(MERGED)
    assert clean(BASE, form(OURS), THEIRS) == form(MERGED)
    assert clean(BASE, OURS.encode(), form(THEIRS)) == form(MERGED)
    assert clean(form(BASE), OURS.encode(), form(THEIRS)) == MERGED.encode()


def test_odd_lines_stay_and_an_edited_one_differs_only_in_its_cells():
    base = (
        b'id,tree,height\r\n1,5" pot,21\n"2",\xe9rable  ,"14"\r\n3,"two\nlines",33\n'
        b"4,c\xc3\xa8dre\n5,h\xc3\xaatre,21,spare\n"
    )
    ours = [(b'"14"', b'"15"'), (b"1,5", b'"1",5'), (b"33", b"34"), (b"spare", b"more")]
    theirs = [(b"rable", b"pine"), (b"pot,21", b"pot,22"), (b"two", b"2"), (b"dre", b"dre,8")]

    def edited(edits, data=base):
        return edited(edits[1:], data.replace(*edits[0])) if edits else data

    assert clean(base, edited(ours), edited(theirs)) == edited(ours + theirs)


def test_a_line_that_was_only_respelled_keeps_that():
    theirs = BASE.replace("4,cedar", '4,"cedar"')
    assert clean(BASE, OURS, theirs) == OURS.replace("4,cedar", '4,"cedar"')


def test_a_file_without_a_header():
    assert clean(*BARE[:3]) == BARE[3]
    words = "elm\nash\nfir\n"
    assert clean(words, f"oak\n{words}", f"yew\n{words}") == f"oak\nyew\n{words}"


def test_unnamed_and_repeated_column_names():
    versions = [",x,x\n" + t for t in BARE]
    assert clean(*versions[:3]) == versions[3]


def test_titles_are_merged_as_lines():
    def titled(text, year, licence="CC0"):
        return f"# Census {year}\n# of trees\n# {licence}\n{text}"

    base, ours = titled(BASE, 2023), titled(OURS, 2024)
    assert clean(base, ours, titled(THEIRS, 2023, "PDDL")) == titled(MERGED, 2024, "PDDL")
    text, messages = conflicted(base, ours, titled(THEIRS, 2025))
    assert text == marked("# Census 2024\n", "# Census 2025\n") + "# of trees\n# CC0\n" + MERGED
    assert messages == ["the lines above the table were changed in two ways"]


def test_a_header_that_would_be_taken_for_a_title():
    base = "tree\nelm\n"
    ours = "tree\n\nfir,noble\nash\nelm\n"
    assert "start at different lines" in refused(base, ours, base + "oak\n")


def test_a_value_that_the_encoding_cannot_hold_is_a_conflict():
    resaved, added = OURS.encode("cp1252"), BASE + "7,dąb,9\n"
    merged = merge(BASE, resaved, added)
    assert merged.data == resaved + marked("", "7,dąb,9\n").encode()
    assert merged.messages[0].startswith("id 7: this row cannot be written in Windows-1252")
    assert conflicted(BASE, added, resaved)


def test_lines_that_git_would_merge_are_not_left_in_two_encodings():
    added = BASE + "7,hêtre,9\n"
    assert clean(BASE, BASE.encode("cp1252"), added) == added.encode("cp1252")


def test_two_sides_that_left_ascii_for_two_encodings():
    base = BASE.replace("é", "e")
    ours, theirs = (base + "6,chêne,30\n").encode(), (base + "7,hêtre,9\n").encode("cp1252")
    assert clean(base, ours, theirs) == ours + "7,hêtre,9\n".encode()
    assert clean(base, theirs, base + "8,if,3\n") == theirs + b"8,if,3\n"


def test_a_declared_encoding_whose_bytes_look_like_a_delimiter():
    config = "dataset: {tables: {defaults: {parse: {encoding: shift_jis, delimiter: '|'}}}}"
    base = "id|tree|height\n1|ポプラ|21\n2|松|14\n3|竹|33\n"
    versions = base, base.replace("21", "22"), base.replace("ポプラ", "ポポー")
    merged = clean(*(v.encode("shift_jis") for v in versions), path="t.psv", config=config)
    assert merged.decode("shift_jis") == base.replace("ポプラ|21", "ポポー|22")


def test_markers_are_written_as_the_file_is():
    def form(text):
        return text.replace("\n", "\r\n").removesuffix("\r\n").encode("utf-16")

    merged = merge(*map(form, (BASE, BASE + "6,oak,30\n", BASE + "6,yew,30\n")))
    assert merged.data == form(BASE + marked("6,oak,30\n", "6,yew,30\n") + "\n")


@pytest.mark.parametrize("style", ["diff3", "zdiff3"])
def test_the_base_is_shown_on_request(style):
    text, _ = conflicted(BASE, BASE.replace("33", "34"), BASE.replace("33", "35"), style=style)
    assert text == BASE.replace(
        "3,fir,33\n", marked("3,fir,34\n||||||| base\n3,fir,33\n", "3,fir,35\n")
    )


@pytest.mark.parametrize(
    ("base", "path", "reason"),
    [
        (BASE, "t.py", "it is neither delimited text nor JSON Lines"),
        ("<!DOCTYPE html>\n", "t.csv", "base cannot be read, as it is HTML"),
        (b"\0GITCRYPT\0abc", "t.csv", "base cannot be read, as it is encrypted"),
        (BASE, "t.jsonl", "base cannot be read, as it is not valid JSON Lines"),
        (BASE + marked("6,a,1\n", "6,b,1\n"), "t.csv", "base holds conflict markers"),
        (marked("a\n", "b\n").encode("utf-16"), "t.csv", "base holds conflict markers"),
        ("version https://git-lfs.github.com/spec/v1\n", "t.csv", "base is a pointer"),
        ("/annex/objects/MD5E-s5--0a.csv\n", "t.csv", "base is a pointer"),
    ],
)
def test_what_is_no_table_is_left_to_git(base, path, reason):
    assert refused(base, OURS, THEIRS, path=path).startswith(reason)


@pytest.mark.parametrize(
    "fault", [(b"34", b"33"), (b",34", b""), (b"34", b"34,"), (b"34", b"34\n8")]
)
def test_a_result_that_does_not_read_back_is_not_used(fault, monkeypatch):
    compose = delimited.DelimitedFormat.compose
    monkeypatch.setattr(
        delimited.DelimitedFormat, "compose", lambda *a: compose(*a).replace(*fault)
    )
    assert "would not be read back" in refused(BASE, OURS, THEIRS)


LINES = (
    '{"id": 1, "tree": "elm", "height": 21.50}\n'
    '{ "tree":"\\u00e9rable" ,"id":2, "height":14 }\n'
    '{"id": 3, "tree": "fir", "height": 33, "tags": {"b": [], "a": 1}}\n'
    '{"id": 4, "tree": "cedar", "height": 27}\n'
)
NEW = '{"id": 5, "tree": "oak", "tags": null, "height": 3}\n'


def lines(*replacements, text=LINES):
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (("14", "15"), ("rable", "pine")),
        (("33", '"33"'), ("fir", "larch")),
        (('"fir"', '"fir", "sick": true'), ("33", "34")),
        (('"elm"', '"elm", "sick": true'), ('"cedar"', '"cedar", "sick": null')),
        ((', "tags": {"b": [], "a": 1}', ""), ("27}", '27, "tags": {}}', "fir", "larch")),
        (("27}\n", "27}\n" + NEW, '"height"', '"m"'), ("14", "15")),
        (("27}\n", "27}\n" + NEW), ('"height"', '"m"')),
        (("33", "34"), ('", "', '","', '": ', '":')),
    ],
)
def test_json_lines_keep_their_spelling(ours, theirs):
    expected = lines(*theirs, text=lines(*ours))
    assert clean(LINES, lines(*ours), lines(*theirs), path="t.jsonl") == expected
    assert clean(LINES, lines(*theirs), lines(*ours), path="t.ndjson") == expected


@pytest.mark.parametrize(
    ("ours", "theirs", "message"),
    [
        (("33", '"33"'), ("33", "null"), 'height: base 33, ours "33", theirs (null)'),
        ((', "height": 33', ""), ("33", "34"), "height: base 33, ours (missing), theirs 34"),
    ],
)
def test_json_lines_conflict_on_types_and_missing_fields(ours, theirs, message):
    assert conflicted(LINES, lines(*ours), lines(*theirs), path="t.jsonl")[1] == [
        f"id 3, {message}"
    ]


def test_a_rare_field_does_not_go_with_the_last_row_that_had_it():
    ours = "".join(line for line in LINES.splitlines(True) if "tags" not in line)
    assert clean(LINES, ours, LINES + NEW, path="t.jsonl") == ours + NEW


def test_a_nested_key_is_guarded():
    def records(*trees):
        return "".join(f'{{"ids": {{"code": "{c}"}}, "n": {n}}}\n' for c, n in trees)

    base = records(("A1", 5), ("B2", 5), ("C3", 5))
    _, [message] = conflicted(
        base, base + records(("D4", 6)), base + records(("D4", 7)), path="t.jsonl"
    )
    assert message.startswith("D4: the two sides added different rows with the same 'ids.code'")
