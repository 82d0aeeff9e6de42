"""`git binoc merge`, which git calls as a merge driver."""

from pathlib import Path

import click

from binoc_vcs.cli import options, streams
from binoc_vcs.integrations import merge_driver

_MAX_LABELS = 3


@click.command(epilog=options.example("git binoc install --merge-driver && git merge topic"))
@click.argument("files", nargs=3, type=options.FILE, metavar="BASE OURS THEIRS")
@click.option(
    "--path", metavar="PATH", help="The file's own name, which decides its format and settings."
)
@click.option(
    "--marker-size", type=click.IntRange(1), metavar="N", help="The length of conflict markers."
)
@click.option(
    "-L",
    "labels",
    multiple=True,
    metavar="LABEL",
    help="What markers call OURS; repeat it for BASE and THEIRS.",
)
def merge(
    files: tuple[Path, ...], path: str | None, marker_size: int | None, labels: tuple[str, ...]
) -> int:
    """Merge three versions of a table into OURS, by row and cell.

    Exits with 1 if conflicts are left. In any doubt, the lines are merged as git merges them.
    """
    if len(labels) > _MAX_LABELS:
        raise click.UsageError("Give -L at most three times: for OURS, BASE and THEIRS.")
    merged = merge_driver.merge(files, path=path, marker_size=marker_size, labels=labels)
    click.echo("\n".join(map(streams.log_line, merged.messages)), err=True)
    return int(not merged.clean)
