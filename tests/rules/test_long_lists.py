"""A list of records that is streamed gives the report that the whole document gives."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import compare, counts, node

from binoc_vcs import sdk
from binoc_vcs.rules import decoding
from binoc_vcs.rules.parse import json as json_files
from binoc_vcs.rules.parse import json_text, records
from binoc_vcs.rules.parse.long_lists import cutting, lines, reading
from binoc_vcs.sdk import DamagedError

NUMBERS = "0 -0 7 1.0 1.50 1E5 1e999 123456789012345678901234567890 NaN -Infinity"
TEXTS = r'"" "7" "é" "a,b" "}]" "\"{" "\\" "a\u003ab" "\n\u0001\/" "\ud83d\ude00" "\ud800" "-0,"'
NAMES = st.sampled_from(['"a"', '"b"', '"é"', '"a_2"', '""', '"id"', r'"\u0061"'])
WRAPPERS = [
    "LIST",
    '{"title": "[{", "items": LIST,\n "total": 1.0}',
    '\n{"data": {"tags": [1, {}], "items": LIST}, "none": []}\n',
]


def objects(values):
    """As text, so that keys may repeat and numbers keep their spelling."""
    pairs = st.lists(st.tuples(NAMES, values).map(":".join), max_size=3)
    return pairs.map(lambda some: "{" + ", ".join(some) + "}")


VALUES = st.recursive(
    st.sampled_from([*NUMBERS.split(), *TEXTS.split(), "true", "false", "null"]),
    lambda inner: objects(inner) | st.lists(inner, max_size=3).map(lambda v: f"[{','.join(v)}]"),
    max_leaves=4,
)


def record(number, value):
    return f'{{"n": {number}, "v": {value}}}'


def feature(number, value):
    point = f'{{"type": "Point", "coordinates": [{number}.50, 2]}}'
    return f'{{"type": "Feature", "geometry": {point}, "properties": {record(number, value)}}}'


def document(rows, wrapper="LIST"):
    return wrapper.replace("LIST", "[" + ",\n".join(rows) + " ]")


def plain(count=12, value="1"):
    return [record(n, value) for n in range(count)]


def streamed(text, block=64, declared=None):
    item = sdk.Blob("t.json", text.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cutting, "BLOCK", block)
        table = reading.table(item, decoding.require(item), declared)
        return table and (table, cells(table))


def cells(table):
    batches = (b if isinstance(b, list) else b.rows() for b in table.read())
    return [list(row) for batch in batches for row in batch]


def in_both_ways(before, after, config=None, block=64):
    whole = compare(before, after, config)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_files, "IN_MEMORY", 0)
        patch.setattr(cutting, "BLOCK", block)
        in_pieces = compare(before, after, config)
    assert in_pieces.root == whole.root
    return in_pieces


@given(st.lists(objects(VALUES), max_size=6), st.integers(1, 200))
@settings(derandomize=True, max_examples=60, deadline=None)
def test_cells_and_types_are_those_of_the_whole_document(odd, block):
    text = document([*plain(5), *odd, *plain(5)])
    whole, (table, rows) = records.of_list(json_text.loads(text), "JSON"), streamed(text, block)
    assert (table.columns, table.types, rows) == (whole.columns, whole.types, cells(whole))


@given(
    st.sampled_from([record, feature]),
    st.sampled_from(WRAPPERS),
    st.lists(st.tuples(st.integers(0, 13), st.none() | VALUES), max_size=3),
    st.integers(20, 400),
)
@settings(derandomize=True, max_examples=25, deadline=None)
def test_the_report_is_that_of_the_whole_document(write, wrapper, edits, block):
    old = {n: f'"tree {n % 5}"' for n in range(13)}
    texts = [
        document([write(n, value) for n, value in side.items() if value], wrapper)
        for side in (old, old | dict(edits))
    ]
    assert streamed(texts[1])
    in_both_ways({"t.json": texts[0]}, {"t.json": texts[1] + " "}, block=block)


@given(st.sampled_from(WRAPPERS), st.data(), st.sampled_from(["", *'{}[]",:\\x', "//"]))
@settings(derandomize=True, max_examples=150, deadline=None)
def test_a_fault_is_told_as_in_the_whole_document(wrapper, data, stray):
    text = document(plain(value='["a", {"b": "}"}]'), wrapper)
    place = data.draw(st.integers(1, len(text) - 1))
    broken = text[:place] + data.draw(st.sampled_from(["", stray + text[place + 1 :]]))

    def outcome(read):
        try:
            return read(broken)
        except sdk.UnreadableError as error:
            return type(error), str(error)

    whole, in_pieces = outcome(json_text.loads), outcome(streamed)
    if isinstance(whole, tuple):
        assert in_pieces in (whole, None)
    elif in_pieces:
        assert len(in_pieces[1]) >= 11


def test_a_missing_brace_is_found_without_reading_on():
    text = document([*plain(), '{"n": 1', *plain(100_000)])
    item = sdk.Blob("t.json", text.encode())
    with pytest.MonkeyPatch.context() as patch, pytest.raises(DamagedError, match="line 14") as met:
        patch.setattr(cutting, "BLOCK", 1000)
        reading.table(item, decoding.require(item), None)
    assert len(met.value.__cause__.doc) < 3000


@pytest.mark.parametrize(
    "text",
    [
        document([*plain(), "5"]),
        document(plain(9)),
        document([f'{{"f{n}": 1}}' for n in range(12)]),
        document(plain(), '{"a": LIST, "b": LIST}'),
        document(plain(), '{"a": {"b": {"c": LIST}}}'),
        document(plain(), "[LIST]"),
    ],
)
def test_what_is_not_one_long_list_is_read_whole(text):
    assert not streamed(text)
    in_both_ways({"t.json": text}, {"t.json": text.replace("1", "2")})


def test_a_declared_list_is_streamed_wherever_it_lies():
    text = document(plain(), '{"x": {"y": {"a": [{}], "b": LIST}}, "c": [{}]}')
    assert len(streamed(text, declared="$.x.y.b")[1]) == 12
    config = "dataset: {tables: {defaults: {parse: {records_path: $.x.y.b}}}}"
    found = in_both_ways({"t.json": text}, {"t.json": text.replace("11", "12")}, config)
    assert counts(found, "t.json")["rows_after"] == 12


@pytest.mark.parametrize(
    "rows",
    [
        [*(feature(n, 1) for n in range(12)), record(1, 1)],
        [f'{{"n": {n}, "f{n}": 1}}' for n in range(400)],
    ],
    ids=["features and then not", "sparse"],
)
def test_records_that_suit_no_spool_are_parsed_in_each_pass(rows):
    whole = records.of_list(json_text.loads(text := document(rows)), "JSON")
    table, found = streamed(text, block=500)
    assert (table.columns, table.types, found) == (whole.columns, whole.types, cells(whole))


@pytest.mark.parametrize("levels", [98, 99, 100])
def test_the_limit_on_nesting_is_the_same(levels):
    text = document([*plain(), record(12, "[" * levels + "]" * levels)], WRAPPERS[1])
    in_both_ways({}, {"t.json": text})


@pytest.mark.parametrize(
    "new",
    [
        document([*plain(11), record(11, '"1"')]),
        '{"message": "Not Found"}',
        "[]",
        '{"a": 1, "b": 2}',
        document(plain())[:-9],
    ],
)
def test_what_cells_do_not_show_is_told_alike(new):
    in_both_ways({"t.json": document([record(0, '"1"'), *plain()[1:]])}, {"t.json": new})


def test_a_streamed_list_is_never_parsed_whole(monkeypatch):
    text, edited = document(plain()), document(plain(value=2))
    monkeypatch.setattr(json_files, "IN_MEMORY", 0)
    monkeypatch.setattr(json_files, "_whole", lambda *_: pytest.fail("read whole"))
    old = dict.fromkeys(("edited.json", "saved.json", "cut.json", "gone.json"), text)
    new = {
        "edited.json": edited.encode("utf-16"),
        "saved.json": json.dumps(json.loads(text), indent=2),
        "cut.json": text[:-9],
        "new.json.gz": gzip.compress(document(plain(20, '"x"')).encode()),
    }
    found = compare(old, new)
    assert counts(found, "edited.json")["cells_changed"] == 12
    assert "binoc.format-only" in node(found, "saved.json").tags
    assert "binoc.unreadable" in node(found, "cut.json").tags
    assert node(found, "new.json.gz/>new.json").summary == "New table (2 columns, 20 rows)"


@given(st.lists(objects(VALUES) | VALUES | st.just(" "), max_size=6), st.integers(1, 200))
@settings(derandomize=True, max_examples=60, deadline=None)
def test_json_lines_that_are_parsed_in_blocks_give_the_same_cells(odd, block):
    given_lines = [f"{line}\n" for line in (*plain(3), *odd)]
    whole = records.table(lambda: json_text.records_on(given_lines), "JSON", large=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cutting, "BLOCK", block)
        table = lines.table(given_lines)
    assert (table.columns, table.types, cells(table)) == (whole.columns, whole.types, cells(whole))


def test_a_fault_in_a_later_block_of_json_lines_names_its_line():
    old = "\n".join([*plain(), ""])
    found = in_both_ways({"t.jsonl": old}, {"t.jsonl": old + '\n{"n": 1,}\n' + old})
    assert "line 14" in found.diagnostics[0].message
