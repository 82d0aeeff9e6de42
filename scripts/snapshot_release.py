"""Save what a released version offers and stores, for `tests/test_released.py` to hold us to.

Run it once for each release, with that release's Python, in a checkout of that release:

    python snapshot_release.py PATH/TO/tests/released/VERSION
"""

import inspect
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import fields, is_dataclass
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path

import click

from binoc_vcs.cli import main

PUBLIC_MODULES = ("binoc_vcs", "binoc_vcs.sdk", "binoc_vcs.sdk.data")
REQUIRES = " requires "
CONFIG = """\
dataset:
  include: [data/**]
  exclude: ['*.tmp']
  tables:
    defaults: {row_identity: {fallback: infer, on_null_key: diagnostic}}
    entries:
      trees:
        match: {source: {path: data/trees.csv}}
        parse: {delimiter: ',', encoding: utf-8, header: true}
        row_identity: {columns: [id], on_duplicate_key: error}
        ignore_columns: [seen]
  files:
    correspondences:
      - name: notes
        left: {path: data/notes.txt}
        right: {path: data/about.txt}
        key: notes
  correspondence: {max_archive_depth: 2}
rules: {pair: [binoc.pair.hash], disable: [binoc.expand.tar]}
output:
  markdown:
    max_examples_per_block: 3
    groups: [{heading: Rows, tags: [binoc.row-addition]}]
history: {release_tags: 'v*', values: always}
check: {fail_on: [binoc.table-emptied, binoc.column-removal]}
"""
VERSIONS = (
    {
        ".binoc.yaml": CONFIG,
        "CHANGELOG.md": "# Changelog\n\nThe trees of a small park.\n",
        "data/trees.csv": "id,tree,height,seen\n1,ash,21,May\n2,birch,14,May\n3,cedar,33,May\n",
        "data/plots.json": '[{"plot": "north", "area": 12}, {"plot": "south", "area": 9}]\n',
    },
    {
        "data/trees.csv": "id,tree,height,seen\n1,ash,21,June\n3,cedar,34,June\n4,elm,27,June\n",
        "data/plots.json": '[{"plot": "north", "area": 15}, {"plot": "south", "area": 9}]\n',
    },
)


def interface():
    """One fact a line: what a program may name, and what it must give."""
    facts = {f"format {name}" for name in entry_points(group="binoc_vcs.renderers").names}
    for module in map(import_module, PUBLIC_MODULES):
        for name in module.__all__:
            facts |= set(python_facts(f"{module.__name__}.{name}", getattr(module, name)))
    for script in main.SCRIPTS:
        facts |= set(command_facts(script, main.top(script)))
    for kind, schema in json.loads(binoc(".", "schema")).items():
        facts |= set(schema_facts(f"{kind} ", schema, schema))
    return facts | {f"rule {name}" for name in re.findall(r"(?m)^  (\S+)", binoc(".", "rules"))}


def python_facts(name, thing):
    yield name
    if inspect.isclass(thing):
        members = {member: getattr(thing, member) for member in dir(thing) if member[0] != "_"}
        members |= {f.name: None for f in fields(thing)} if is_dataclass(thing) else {}
        for member, value in members.items():
            if member[0] != "_" and not hasattr(Exception, member):
                yield from python_facts(f"{name}.{member}", inspect.isfunction(value) and value)
        thing = thing.__init__
    if inspect.isfunction(thing) and "_no_init" not in thing.__name__:  # not that of a Protocol
        for place, given in enumerate(inspect.signature(thing).parameters.values()):
            if given.name == "self" or given.name[0] == "_":
                continue
            yield f"{name} takes {given.name}"
            if given.kind <= given.POSITIONAL_OR_KEYWORD:
                yield f"{name} takes {given.name} in place {place}"
            variadic = given.kind in (given.VAR_POSITIONAL, given.VAR_KEYWORD)
            if given.default is given.empty and not variadic:
                yield f"{name}{REQUIRES}{given.name}"


def command_facts(name, command):
    yield name
    arguments = [given for given in command.params if isinstance(given, click.Argument)]
    for given in command.params:
        words = [f"argument {arguments.index(given)}"] if given in arguments else given.opts
        for word in words:
            yield f"{name} takes {word}" + (" as a flag" * getattr(given, "is_flag", False))
            yield from (f"{name} takes {word} {one}" for one in getattr(given.type, "choices", ()))
            if given.required:
                yield f"{name}{REQUIRES}{word}"
    if isinstance(command, click.Group):
        for inner in command.list_commands(None):
            yield from command_facts(f"{name} {inner}", command.get_command(None, inner))


def schema_facts(path, schema, root, inside=()):
    if not isinstance(schema, dict):
        return
    if (reference := schema.get("$ref")) and reference not in inside:
        defined = root["$defs"][reference.rpartition("/")[2]]
        yield from schema_facts(path, defined, root, (*inside, reference))
    for key, inner in schema.get("properties", {}).items():
        yield f"{path}.{key}"
        yield from schema_facts(f"{path}.{key}", inner, root, inside)
    for value in [*schema.get("enum", ()), *filter(None, [schema.get("const")])]:
        yield f"{path} may be {value}"
    choices = (*schema.get("anyOf", ()), *schema.get("oneOf", ()))
    for inner in (*choices, schema.get("items"), schema.get("additionalProperties")):
        yield from schema_facts(path, inner, root, inside)


def binoc(folder, *argv):
    script = Path(sys.executable).with_name("git-binoc")
    return subprocess.check_output([script, *argv], cwd=folder, encoding="utf-8")


def write_history(target):
    """A repository with a config, notes and a changelog, and a changeset of its two releases."""
    os.environ["GIT_CONFIG_GLOBAL"] = os.devnull
    for role in ("AUTHOR", "COMMITTER"):
        os.environ.update({f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.org"})
    with tempfile.TemporaryDirectory() as folder:

        def git(*argv):
            return subprocess.check_output(["git", *argv], cwd=folder)

        git("init", "-q", "-b", "main")
        Path(folder, "data").mkdir()
        for number, files in enumerate(VERSIONS, 1):
            for name, text in files.items():
                Path(folder, name).write_bytes(text.encode())
            git("add", "-A")
            git("commit", "-qm", f"Survey {number}")
            binoc(folder, "release", f"v{number}")
        binoc(folder, "record", "--all")
        binoc(folder, "diff", "v1", "v2", "-q", "-o", target / "changeset.json")
        (target / "history.fast-export").write_bytes(git("fast-export", "--all"))


if __name__ == "__main__":
    target = Path(sys.argv[1]).absolute()
    target.mkdir(parents=True)
    (target / "interface.txt").write_text("".join(f"{fact}\n" for fact in sorted(interface())))
    write_history(target)
    shutil.copytree("examples/fasta", target / "plugin", ignore=shutil.ignore_patterns("__*"))
