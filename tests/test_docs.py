"""The manual is run, and must name everything that is public."""

import re
import shutil
import subprocess
import sys

import generated
import pytest
from support import ROOT, Repo

import binoc_vcs
from binoc_vcs import sdk
from binoc_vcs.cli import main
from binoc_vcs.config import load
from binoc_vcs.sdk import data
from binoc_vcs.workflows.schema import schemas

PAGES = {
    path.name: path.read_text("utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
}
VARYING = re.compile(r"\d{4}-\d\d-\d\d(?:  \w+(?=  ))?|\b[0-9a-f]{7}\b")
"""A date, with the author that `log` and `blame` put after it, or a commit's id."""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


def undocumented(names, *pages):
    code = " ".join(
        re.findall(r"`[^`\n]+`|^## .*", "\n".join(PAGES[page] for page in pages), re.MULTILINE)
    )
    return [name for name in names if not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", code)]


WALK_THROUGHS = [
    "limits",
    "rows",
    "reports",
    "tutorial",
    "history",
    "merging",
    "gate",
    "config",
    "changeset",
    "datasets",
    "dvc-and-lfs",
]


@pytest.mark.parametrize("page", [f"{name}.md" for name in WALK_THROUGHS])
def test_a_walk_through_runs_as_printed(page, tmp_path):
    steps = [
        step.partition("\n")
        for block in blocks(page, "console")
        for step in re.split(r"(?m)^\$ ", block)[1:]
    ]
    if any(command.startswith("jq") for command, _, _ in steps) and not shutil.which("jq"):
        pytest.skip("jq is not installed")
    folder = tmp_path / "walk"
    if page == "datasets.md":
        subprocess.run([sys.executable, ROOT / "examples/ml_dataset.py", folder], check=True)
    folder.mkdir(exist_ok=True)
    assert any(expected for _, _, expected in steps)
    for command, _, expected in steps:
        shown = Repo(folder).run("sh", "-c", f"exec 2>&1; {command}").stdout
        texts = {VARYING.sub("*", text) for text in (shown, expected)}
        assert len(texts) == 1, f"{command}\n{shown}"


def test_the_readme_shows_what_the_demo_prints(tmp_path):
    [shown] = blocks("README.md", "console")
    printed = Repo(tmp_path).run("sh", ROOT / "examples/demo.sh").stdout
    assert shown in printed
    assert "## [v3]" in printed
    assert VARYING.sub("*", blocks("row-history.md", "console")[0]) in VARYING.sub("*", printed)


def test_every_command_and_option_is_documented_and_has_an_example():
    for script in main.SCRIPTS:
        for name, command in generated.commands(script.replace("git-", "git "), main.top(script)):
            options = [o for p in command.params for o in p.opts if o.startswith("-")]
            assert not undocumented(
                [name.replace("binoc-diff", "binoc diff"), *options],
                "commands.md",
                "dvc-and-lfs.md",
            )
            assert "Example:" in command.epilog


def test_every_config_key_is_documented_and_the_examples_load():
    def keys(schema):
        for name, inner in schema.get("properties", {}).items():
            yield name
            yield from keys(inner)
        for inner in (*schema.get("anyOf", ()), schema.get("additionalProperties")):
            yield from keys(inner) if isinstance(inner, dict) else ()

    assert not undocumented(
        set(keys(schemas()["config"])) - {"tables", "files", "correspondence"},
        "config.md",
        "gate.md",
    )
    assert all(load.parse(block.encode(), "c") for block in blocks("config.md", "yaml"))


def test_every_tag_is_documented():
    from binoc_vcs.changeset import tags
    from binoc_vcs.rules.table import phrases

    source = "".join(path.read_text("utf-8") for path in ROOT.glob("src/**/*.py"))
    named = {
        tag
        for call in re.findall(r"\btags\(([^)]*)\)", source)
        for tag in re.findall(r'(?<!f)"([a-z_.-]+)"', call)
    }
    tabled = {
        tag
        for names, _ in (*phrases._PATTERNS.values(), *phrases._EDITS.values())
        for tag in names.split()
    }
    produced = {
        tag.removeprefix("binoc.")
        for vector in generated.VECTORS
        for node in binoc_vcs.diff(vector / "before", vector / "after", no_index=True).root.walk()
        for tag in node.tags
    }
    assert len(named | tabled | produced) > 45
    standard = {tag.removeprefix("binoc.") for tag in tags.STANDARD}
    assert standard >= named | tabled | produced
    assert not undocumented(standard, "changeset.md")


def test_the_public_names_are_documented():
    assert not undocumented(binoc_vcs.__all__, "commands.md")
    assert not undocumented([*sdk.__all__, *data.__all__], "plugins.md")
    assert undocumented(["no-such-name"], "plugins.md")


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        folder = ROOT if page == "README.md" else ROOT / "docs"
        for target in re.findall(r"\]\((?!http)([^)#]+)", text):
            assert (folder / target).exists(), f"{page}: {target}"


def test_generated_files_are_current():
    for name, text in generated.files().items():
        assert (ROOT / name).read_text("utf-8") == text, f"{name}: run `make generated`"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_workflows_pass_actionlint():
    files = [*ROOT.glob("hooks/github/*.yml"), *ROOT.glob(".github/workflows/*.yml")]
    assert len(files) == 3
    subprocess.run(["actionlint", *files], check=True)
