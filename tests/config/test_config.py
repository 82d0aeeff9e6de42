import jsonschema
import pytest
import yaml
from support import EDITED, GROWN, TREES, compare, counts, summaries

from binoc_vcs import BinocError
from binoc_vcs.config import load
from binoc_vcs.workflows.schema import schemas


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "dataset:\n  tables:\n    defaults:\n      row_identiy: {}\n",
            "line 4: unknown key 'row_identiy'.*'row_identity'",
        ),
        ("output:\n  markdown:\n    verbosity: ful\n", "line 3: .*Did you mean 'full'"),
        (
            "dataset:\n  tables:\n    defaults:\n      parse: {delimiter: ab}\n",
            "line 4: delimiter must be one",
        ),
        ("dataset: {tables: {defaults: {parse: {encoding: klingon}}}}", "'klingon' is unknown"),
        ("dataset: {tables: [{path_regex: '('}]}", "not a regular expression"),
        (
            "dataset: {files: {correspondences: [{name: n, left: {}, right: {}, key: '${y}'}]}}",
            "no group",
        ),
        ("dataset:\n  tables:\n  - path: a\n  - path: b\n    colums: [a]\n", "line 5: unknown key"),
        (
            "output:\n  markdown:\n    groups:\n    - heading: h\n",
            "line 4: .* needs the key 'tags'",
        ),
        ("[" * 100_000, "not valid YAML"),
        ("history: {changelog: ../x.md}", "inside the working tree"),
        ("check: {}\ncheck: {}\n", "line 2: the key 'check' is given twice"),
        ("dataset: [\n", "not valid YAML"),
        ("dataset: !!python/name:os.getcwd ''", "not valid YAML"),
        ("#" * 2**21, "larger than"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_names_file_line_and_remedy(text, said):
    with pytest.raises(BinocError, match=rf"\.binoc\.yaml.*{said}"):
        load.parse(text.encode(), ".binoc.yaml")


def test_pyproject_holds_a_config_too(repo):
    toml = (
        "[project]\nname = 'x'\n[tool.binoc.dataset.tables.defaults]\nrow_identity "
        "= {columns = ['tree']}\n"
    )
    repo.commit({"pyproject.toml": toml})
    assert counts(repo.diff("v1", "HEAD"), "data/t.csv")["key"] == ["tree"]
    repo.write({"pyproject.toml": toml.replace("columns", "colums")})
    assert "pyproject.toml, line 4" in repo.error("diff")


@pytest.mark.parametrize(
    "tables",
    [
        "{entries: {t: {row_identity: {columns: [tree]}}}}",
        "{entries: {x: {match: {logical_name: t}, row_identity: {columns: tree}}}}",
        "{entries: {x: {match: {source: {path: '*.csv'}}, row_identity: {columns: [tree]}}, "
        "t: {row_identity: {columns: [id]}}}}",
        "{entries: [{path: t.csv, columns: [tree]}]}",
        "[{path_regex: 't', columns: [tree]}]",
    ],
)
def test_every_way_to_select_a_table(tables):
    assert counts(compare(TREES, EDITED, f"dataset: {{tables: {tables}}}"))["key"] == ["tree"]


def test_column_names_stay_as_written_and_the_schema_accepts_a_real_config():
    text = "dataset: {tables: {defaults: {row_identity: {columns: [no, 007]}}}}"
    assert load.parse(text.encode(), "c").dataset.tables.defaults.row_identity.columns == (
        "no",
        "007",
    )
    validator = jsonschema.Draft202012Validator(schemas()["config"])
    assert validator.is_valid(yaml.safe_load("dataset: {include: [a], tables: {entries: {t: {}}}}"))
    assert not validator.is_valid({"dataset": {"tabels": {}}})


def test_retired_sections_get_a_notice(caplog):
    assert compare(TREES, EDITED, "comparators: [binoc.csv]\ntransformers: []\n").changed
    assert "rules:" in caplog.text


def test_an_entry_warns_only_if_it_matches_nothing_anywhere(repo):
    config = "dataset: {tables: {entries: {t: {}, still: {}, typo: {}}}}"
    repo.commit({"far/away/still.csv": TREES, ".binoc.yaml": config}, "v3")
    repo.commit({"data/t.csv": GROWN})
    assert [d.message for d in repo.diff("v3", "HEAD").diagnostics if d.severity == "warning"] == [
        "The table entry 'typo' matches nothing in either snapshot"
    ]


def test_a_runaway_regular_expression_is_stopped():
    with pytest.raises(BinocError, match="Simplify"):
        compare(
            {}, {"a" * 60 + ".csv": TREES}, "dataset: {tables: [{path_regex: '^(a|aa|a?a)+\\1$'}]}"
        )


def test_each_side_is_parsed_by_its_own_config(empty):
    def delimited(mark):
        config = f"dataset: {{tables: {{defaults: {{parse: {{delimiter: '{mark}'}}}}}}}}"
        return {".binoc.yaml": config, "t.csv": TREES.replace(",", mark)}

    empty.commit({"t.csv": TREES}, "none")
    empty.commit(delimited(":"), "colon")
    empty.commit(delimited("~"), "tilde")
    for old in ("none", "colon"):
        assert summaries(empty.diff(old, "tilde"))["t.csv"].endswith("data identical")


def test_scope_and_disabled_rules():
    before, after = (
        dict.fromkeys(("a.csv", "d/b.csv", "d/c.log", ".hidden", "CHANGELOG.md"), text)
        for text in (TREES, GROWN)
    )
    assert set(summaries(compare(before, after))) == {"a.csv", "d/b.csv", "d/c.log"}
    assert set(
        summaries(compare(before, after, "dataset: {include: [d/], exclude: ['*.log']}"))
    ) == {"d/b.csv"}
    assert summaries(compare(TREES, GROWN, "rules: {disable: [binoc.write.tabular]}")) == {
        "t.csv": "1 line added"
    }


def test_the_fingerprint_follows_meaning_and_is_stable():
    def fingerprint(text):
        return load.parse(text.encode(), "c").fingerprint

    assert (
        fingerprint("# nothing")
        == fingerprint("output: {markdown: {verbosity: full}}")
        == "44136fa355b3678a"
    )
    assert fingerprint("dataset: {exclude: [x]}") != fingerprint("")
    every_kind = (
        "dataset: {tables: [{path: a.csv, columns: [no], parse: {header: no, skip_rows: 2}}]}\n"
        "rules: {options: {a.b: {x: 1e-6, y: [1.5, 2024-01-01]}}}"
    )
    assert fingerprint(every_kind) == "27b7014171b8b122"


def test_pydantic_loads_only_for_a_config_and_then_only_its_core(repo):
    def imports():
        timed = repo.run("git", "binoc-diff", "v1", "v2", PYTHONPROFILEIMPORTTIME="1").stderr
        return {line.rpartition(" ")[2] for line in timed.splitlines()}

    assert not {"pydantic", "pydantic_core", "yaml"} & imports()
    repo.write({".binoc.yaml": "history: {values: never}"})
    assert {"pydantic", "pydantic_core"} & imports() == {"pydantic_core"}
