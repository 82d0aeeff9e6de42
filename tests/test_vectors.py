import json
import shutil
import subprocess

import jsonschema
import pytest
from generated import VECTORS
from support import EDITED, GROWN, ROOT, TREES, compare, sides, summaries

import binoc_vcs
from binoc_vcs import sdk
from binoc_vcs.workflows.schema import schemas


@pytest.mark.parametrize("vector", VECTORS, ids=lambda path: path.name)
def test_vector(vector):
    sdk.check_vector(vector)


def test_the_runner_notices_a_wrong_expectation(tmp_path):
    vector = shutil.copytree(ROOT / "vectors" / "first-row-deleted", tmp_path / "vector")
    manifest = vector / "manifest.toml"
    manifest.write_text(manifest.read_text().replace("rows_removed = 1", "rows_removed = 2"))
    with pytest.raises(AssertionError, match="should have"):
        sdk.check_vector(vector)
    (vector / "expected.md").write_text("nothing")
    with pytest.raises(AssertionError, match="differs"):
        sdk.check_vector(vector)


def test_json_fits_the_schema_loads_back_and_is_read_by_binoc(tmp_path):
    plain = [v for v in VECTORS if (v / "before").exists() and (v / "after").exists()]
    changesets = [binoc_vcs.diff(v / "before", v / "after", no_index=True) for v in plain]
    validator = jsonschema.Draft202012Validator(schemas()["changeset"])
    file = tmp_path / "one.json"
    for changeset in changesets:
        file.write_text(binoc_vcs.render(changeset, "json"), "utf-8")
        validator.validate(json.loads(file.read_bytes()))
        assert binoc_vcs.load(file) == changeset
    assert not validator.is_valid({"from_snapshot": "a", "to_snapshot": "b", "root": {}})
    file.write_text(binoc_vcs.render(changesets, "json"), "utf-8")
    text = subprocess.check_output(["binoc", "changelog", file], encoding="utf-8")
    assert "Columns reordered (content unchanged)" in text
    assert "was split into" in text


def test_we_render_what_binoc_writes(tmp_path):
    a, b = sides(tmp_path, {"t.csv": TREES, "old.txt": "x\n"}, {"t.csv": GROWN, "new.txt": "x\n"})
    file = tmp_path / "theirs.json"
    file.write_bytes(subprocess.check_output(["binoc", "diff", a, b, "--format", "json"]))
    changeset = binoc_vcs.load(file)
    for format in ("markdown", "terminal", "html"):
        text = binoc_vcs.render(changeset, format)
        assert "1 row added" in text
        assert "Moved from old.txt" in text
        assert "0 edits" not in text


def test_a_bare_root_with_a_string_summary_and_a_map_of_annotations_loads(tmp_path):
    root = {"action": "modify", "item_type": "file", "path": "x", "summary": "Edited"}
    (tmp_path / "c.json").write_text(json.dumps(root | {"annotations": {"by": "a script"}}))
    changeset = binoc_vcs.load(tmp_path / "c.json")
    assert summaries(changeset) == {"x": "Edited"}
    assert "by: a script" in binoc_vcs.render(changeset)


def test_format_1_still_opens_whole():
    """Users have stored this format. A later one needs a migration, not a new file here."""
    file = ROOT / "tests" / "format-1.json"
    assert json.loads(binoc_vcs.render(binoc_vcs.load(file), "json")) == json.loads(
        file.read_bytes()
    )


def test_a_newer_format_is_refused_by_name(tmp_path):
    text = binoc_vcs.render(compare(TREES, EDITED), "json")
    (tmp_path / "c.json").write_text(text.replace('format": "1"', 'format": "2"'), "utf-8")
    with pytest.raises(binoc_vcs.BinocError, match="Upgrade"):
        binoc_vcs.load(tmp_path / "c.json")
