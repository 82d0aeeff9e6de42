import json

import jsonschema
import pytest
from support import EDITED, ROOT, TREES, compare

from binoc_vcs import BinocError
from binoc_vcs.changeset import wire
from binoc_vcs.workflows.schema import schemas

NODE = {"action": "modify", "item_type": "tabular", "path": "t.csv"}


def envelope(**fields):
    return {"from_snapshot": "a", "to_snapshot": "b", "root": NODE | fields}


def loaded(data):
    [changeset] = wire.parse(json.dumps(data), "c.json")
    return changeset


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (
            envelope(diagnostics=[{"severity": "fatal", "code": "c", "message": []}]),
            "'root.diagnostics.0.severity' should be 'error', 'warning' or 'suggestion'",
        ),
        (
            envelope(sources=[{"path": "t.csv", "side": 7}]),
            "'root.sources.0.side' should be 'from' or 'to'",
        ),
        (envelope(tags="binoc.move"), "'root.tags' should be a valid list"),
        (
            envelope(details={"table": {"rows_before": 1}}),
            "'root.details.table.rows_after' is missing",
        ),
        (envelope(children=[NODE | {"path": 3}]), "'root.children.0.path' should be a valid str"),
        (envelope(summary=[{"text": "a", "uint": 1}]), "'root.summary.0' should have at most 1"),
        ({"from_snapshot": "a"}, "'to_snapshot' is missing"),
        (7, "it should be a JSON object"),
    ],
)
def test_the_reader_and_the_schema_refuse_a_malformed_changeset(data, said):
    with pytest.raises(BinocError, match=rf"c\.json is not a changeset: .*{said}"):
        loaded(data)
    assert not jsonschema.Draft202012Validator(schemas()["changeset"]).is_valid(data)


def test_the_schema_accepts_what_is_written():
    schema = schemas()["changeset"]
    jsonschema.validate(wire.dump(compare(TREES, EDITED)), schema)
    jsonschema.validate(json.loads((ROOT / "tests/format-1.json").read_bytes()), schema)


def test_the_other_spellings():
    segments = [{"uint": 2}, {"text": " from "}, {"path": {"value": "a.csv", "snapshot": "from"}}]
    assert loaded(envelope(summary=segments)).root.summary == "2 from a.csv"
    root = loaded(NODE | {"summary": "Changed", "tags": None, "annotations": {"k": None}}).root
    assert (root.summary, root.tags) == ("Changed", frozenset())
    assert root.annotations == ({"package": "binoc", "key": "k", "value": None},)
    assert not loaded(envelope() | {"root": None}).changed


def test_fields_of_a_later_release_are_allowed_and_details_are_kept_as_they_are():
    table = compare(TREES, EDITED).root.children[0].details["table"]
    details = {"later": [1], "table": {"cells_later": 2} | dict(reversed(table.items()))}
    root = loaded(envelope(details=details, later=1) | {"later": 1}).root
    assert json.dumps(root.details) == json.dumps(details)


def test_a_deep_tree_opens():
    node = NODE
    for _ in range(200):
        node = NODE | {"children": [node]}
    assert len(list(loaded(node).root.walk())) == 201
