"""`format-only` is said only when it is known."""

import polars as pl
import pyarrow as pa
import pyreadstat
from files import parquet
from support import compare, node


def test_json_lines_are_format_only_unless_a_type_changed():
    old = '{"id": 1, "v": "1"}\n{"id": 2, "v": 2}\n'
    respaced = node(compare({"t.jsonl": old}, {"t.jsonl": old.replace(" ", "")}), "t.jsonl")
    assert respaced.summary == "Saved differently; data identical"
    assert "binoc.format-only" in respaced.tags

    new = '\ufeff{"id": 1, "v": 1}\n{"id": 2, "v": "2"}\n'
    retyped = node(compare({"t.jsonl": old}, {"t.jsonl": new}), "t.jsonl")
    assert retyped.summary == "BOM added; a cell's type changed, but no cell value did"
    assert "binoc.format-only" not in retyped.tags


def test_a_conversion_that_loses_metadata_is_not_format_only():
    trees = pa.table({"id": [1, 2], "tree": ["ash", "elm"]})
    old = parquet(trees.replace_schema_metadata({"licence": "CC0"}))
    found = node(compare({"t.parquet": old}, "id,tree\n1,ash\n2,elm\n"))
    assert found.summary.endswith("cells identical; the metadata was not kept as it was")
    assert "binoc.format-only" not in found.tags


def test_a_statistics_file_holds_more_than_is_read(tmp_path):
    def saved(display):
        path = tmp_path / "t.sav"
        pyreadstat.write_sav(pl.DataFrame({"n": [1.5]}), path, variable_format={"n": display})
        return {path.name: path.read_bytes()}

    found = node(compare(saved("F8.2"), saved("DOLLAR8.2")), "t.sav")
    assert "no cell value did" in found.summary
    assert "binoc.format-only" not in found.tags
