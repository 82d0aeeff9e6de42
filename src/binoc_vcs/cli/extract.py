"""`git binoc extract`."""

from typing import Any

import click

from binoc_vcs.cli import options, output, streams
from binoc_vcs.comparison.project import in_repository
from binoc_vcs.workflows import extract as workflow


@click.command(
    epilog=options.example("git binoc extract v1..v2 data/trees.csv rows_added > added.csv")
)
@click.argument("source")
@click.argument("node")
@click.argument("aspect", default="content")
@click.option(
    "--snapshots", nargs=2, metavar="X Y", help="Where a changeset file's plain snapshots are now."
)
@click.option(
    "--spreadsheet-safe", is_flag=True, help="Put ' before cells that would run as formulas."
)
@options.reading
@options.fetch
def extract(
    source: str, node: str, aspect: str, snapshots: tuple[str, str] | None, **settings: Any
) -> None:
    """Print the changed data of one node in full.

    SOURCE is a range, a commit or a changeset file. ASPECT is rows_added, rows_removed,
    rows_modified, cells_changed, fields_changed, columns_added, columns_removed, column_order,
    diff, content (the default), content_left or content_right.
    """
    [node] = in_repository([node])
    for chunk in workflow.extract(source, node, aspect, snapshots=snapshots or (), **settings):
        output.write(chunk)
        if streams.reader_left():
            break
