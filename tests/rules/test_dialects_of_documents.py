"""Files that are sound in a dialect which is not read."""

import pytest
from support import compare, node


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("tsconfig.json", '{"a": 1}', '{\n// why\n"a": 1}', "unsupported"),
        ("tsconfig.json", '{"a": 1}', '{"a": "//",,}', "damaged"),
        ("chart.yaml", "a: 1\n", "{{- if .on }}\na: {{ .b }} x\n{{- end }}\n", "unsupported"),
        ("chart.yaml", "a: 1\n", "a: [1\n", "damaged"),
    ],
)
def test_comments_and_templates_are_not_damage(name, old, new, reason):
    assert node(compare({name: old}, {name: new}), name).details["unread"] == {"to": reason}
