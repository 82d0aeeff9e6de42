import pytest
from support import EDITED, TREES, compare

OTHER = "k,scraped\n1,a\n2,b\n"


def warnings(config, after=EDITED, **unchanged):
    files = {f"{name}.csv": text for name, text in unchanged.items()}
    changeset = compare({"t.csv": TREES} | files, {"t.csv": after} | files, config)
    return [d.message for d in changeset.diagnostics if d.severity == "warning"]


def ignoring(name):
    return f"dataset: {{tables: {{defaults: {{ignore_columns: [{name}]}}}}}}"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            ignoring("tree, heigth"),
            "ignore_columns names 'heigth', which is not a column of t.csv; "
            "the nearest is 'height'",
        ),
        (
            "dataset: {tables: {entries: {t: {ignore_columns: [scraped]}}}}",
            "ignore_columns names 'scraped', which is not a column of t.csv",
        ),
        (
            "dataset: {tables: {defaults: {label: [trees]}}}",
            "label names 'trees', which is not a column of t.csv; the nearest is 'tree'",
        ),
        (
            "dataset: {tables: {defaults: {tolerance: {columns: {heigth: {absolute: 0.1}}}}}}",
            "tolerance.columns names 'heigth', which is not a column of t.csv; "
            "the nearest is 'height'",
        ),
        (
            "rules: {options: {binoc.write.tabulr: {}}}",
            "rules.options names 'binoc.write.tabulr', which is not an installed rule; "
            "the nearest is 'binoc.write.tabular'",
        ),
        *(
            (
                f"output: {{markdown: {{groups: [{{heading: H, tags: [binoc.move, {tag}]}}]}}}}",
                f"The group 'H' has the unknown tag '{tag}'; the nearest is 'binoc.row-addition'",
            )
            for tag in ("binoc.row-adition", "row-addition")
        ),
    ],
)
def test_a_name_that_refers_to_nothing_gets_a_warning(config, message):
    assert warnings(config, other=OTHER) == [message]


def test_an_ignored_column_may_be_in_another_table_or_in_the_old_version():
    assert warnings(ignoring("scraped"))
    assert not warnings(ignoring("scraped"), other=OTHER)
    without_trees = "id,height\n1,21\n2,14\n3,34\n4,27\n5,40\n"
    assert not warnings(ignoring("tree"), without_trees)


def test_a_disabled_rule_may_keep_its_options():
    assert not warnings("rules: {disable: binoc.pair.copy, options: {binoc.pair.copy: {}}}")
