"""`git binoc blame`."""

from functools import partial

import click

from binoc_vcs.cli import listing, options
from binoc_vcs.comparison.project import Project, in_repository
from binoc_vcs.history.rows import lines
from binoc_vcs.history.rows.records import Blame, Question

_ALIGNED_LINES = 10_000


@click.command(
    epilog=options.example(
        "git binoc blame codes.csv --column name", "git binoc blame codes.csv v2 --row TUR"
    )
)
@click.argument("file")
@click.argument("revision", metavar="[REV]", required=False)
@options.row
@click.option(
    "--column", "columns", metavar="NAME", multiple=True, help="Blame its cells. May be repeated."
)
@options.key
@listing.format
@options.fetch
def blame(
    file: str,
    revision: str | None,
    row: str | None,
    columns: tuple[str, ...],
    key: tuple[str, ...],
    format: str,
    fetch: bool,
) -> None:
    """Show the commit that last changed each row or cell.

    Only a change of value counts. Sorting, saving in another format, renaming and respelling a
    number or a date do not. Without REV, edits in the working tree are marked as not committed.
    """
    from binoc_vcs.workflows import blame as workflow

    [file], row = in_repository([file]), row and in_repository([row])[0]
    question = Question(file, row, in_repository(columns), key=key)
    find = partial(workflow.blame, Project.find(fetch=fetch), question, revision)
    headings, worded = lines.blame_headings(question), partial(lines.of_blame, question=question)
    listing.Listing(Blame.FIELDS, headings, worded, _ALIGNED_LINES).show(find, format)
