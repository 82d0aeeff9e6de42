"""`dvc-binoc`."""

import json
import sys
from itertools import chain
from typing import Any

import click

from binoc_vcs.cli import options, output
from binoc_vcs.cli.progress import working
from binoc_vcs.comparison.project import Project, in_repository
from binoc_vcs.integrations.dvc.diff import compare
from binoc_vcs.integrations.dvc.enrich import enrich as enriched
from binoc_vcs.integrations.dvc.entries import MISSING, Entries
from binoc_vcs.sdk import words


class _GreedyTargets(click.Command):
    """As in DVC, --targets takes every word up to the next option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled, taking = [], False
        for word in args:
            if word.startswith("-"):
                taking = word == "--targets"
                if not taking:
                    spelled.append(word)
            else:
                spelled.append(f"--targets={word}" if taking else word)
        return super().parse_args(ctx, spelled)


@click.group(epilog=options.example("dvc-binoc diff v1 v2"))
def dvc() -> None:
    """dvc diff, with what changed inside each file.

    DVC has no plugin hook, so this is a command of its own.
    """


@dvc.command(cls=_GreedyTargets, epilog=options.example("dvc-binoc diff v1 v2 --md --targets data"))
@click.argument("revisions", nargs=-1, metavar="[A [B]]")
@click.option(
    "--targets", multiple=True, metavar="PATH...", help="Compare only these outputs or .dvc files."
)
@click.option(
    "--json", "as_json", is_flag=True, help="Print DVC's JSON, with a binoc object in each entry."
)
@click.option("--md", "markdown", is_flag=True, help="Print a Markdown table.")
@click.option("--show-hash", is_flag=True, help="Show each entry's hash.")
@click.option("--hide-missing", is_flag=True, help="Leave out what is not in the cache.")
@options.working
def diff(
    revisions: tuple[str, ...],
    targets: tuple[str, ...],
    as_json: bool,
    markdown: bool,
    show_hash: bool,
    hide_missing: bool,
    fetch: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """List changed DVC data, with a summary of each change."""
    with working("Comparing", jobs, scheduler) as executor:
        entries = compare(Project.find(fetch=fetch), revisions, in_repository(targets), executor)
    if hide_missing:
        entries.pop(MISSING, None)
    if not show_hash:
        for entry in chain.from_iterable(entries.values()):
            del entry["hash"]
    if as_json:
        output.write(_json(entries))
    else:
        output.write(_markdown(entries, show_hash) if markdown else _text(entries))


@dvc.command(epilog=options.example("dvc diff --json --show-hash | dvc-binoc enrich"))
@options.working
def enrich(fetch: bool, jobs: int | None, scheduler: str | None) -> None:
    """Add a binoc object to each entry of DVC's own JSON."""
    text = sys.stdin.buffer.read()
    with working("Comparing", jobs, scheduler) as executor:
        entries = enriched(Project.find(fetch=fetch), text, executor)
    output.write(_json(entries))


def _json(entries: Entries) -> str:
    return json.dumps(entries) + "\n"


def _columns(entry: dict[str, Any]) -> list[str]:
    """The hash, if it is shown, the path and the summary."""

    def versions(field: Any) -> list[str]:
        return [v or "" for v in (field.values() if isinstance(field, dict) else [field])]

    columns = [" -> ".join(versions(entry["path"])), entry["binoc"]["summary"]]
    if "hash" in entry:
        columns.insert(0, "..".join(md5[:8] for md5 in versions(entry["hash"])))
    return columns


def _text(entries: Entries) -> str:
    lines, counts = [], []
    for state, members in entries.items():
        rows = [list(map(words.visible, _columns(entry))) for entry in members]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        if rows:
            lines += [
                f"{state.capitalize()}:",
                *("    " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows),
                "",
            ]
        if files := sum(not row[-2].endswith(("/", "\\")) for row in rows):
            counts.append(f"{files} {state}")
    if counts:
        lines.append(f"files summary: {', '.join(counts)}")
    return "".join(f"{line}\n" for line in lines)


def _markdown(entries: Entries, show_hash: bool) -> str:
    header = ["Status", "Hash", "Path", "Summary"] if show_hash else ["Status", "Path", "Summary"]
    rows = [
        [state, *map(words.markdown, _columns(entry))]
        for state, members in entries.items()
        for entry in members
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
