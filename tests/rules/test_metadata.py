"""`format-only` is said only when it is known."""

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
