"""`git binoc log`."""

from functools import partial

import click

from binoc_vcs.cli import listing, options
from binoc_vcs.comparison.period import Period
from binoc_vcs.comparison.project import Project, in_repository
from binoc_vcs.history.rows import lines
from binoc_vcs.history.rows.records import Question


@click.command(
    epilog=options.example(
        "git binoc log codes.csv",
        "git binoc log codes.csv --row TUR --column name",
        "git binoc log codes.csv v1..v2 --value Turkey",
    )
)
@click.argument("file")
@click.argument("range", required=False)
@options.row
@click.option("--column", metavar="NAME", help="Follow this column, or a nested field by its path.")
@click.option("--value", metavar="TEXT", help="Find where cells gained or lost exactly this value.")
@options.period
@options.key
@listing.format
@options.fetch
def log(
    file: str,
    range: str | None,
    row: str | None,
    column: str | None,
    value: str | None,
    since: str | None,
    until: str | None,
    key: tuple[str, ...],
    format: str,
    fetch: bool,
) -> None:
    """Show the history of a table, a row, a column or a value.

    Alone, it lists the commits that changed the table, newest first. --row, --column and --value
    list the changes themselves, and may be combined.
    """
    from binoc_vcs.workflows import log as workflow

    [file], columns = in_repository([file]), in_repository([] if column is None else [column])
    row, value = (text and in_repository([text])[0] for text in (row, value))
    question = Question(file, row, columns, value, key)
    find = partial(
        workflow.log, Project.find(fetch=fetch), question, range, Period.parse(since, until)
    )
    headings = ["Change"] if question.narrow else ["Rows × columns", "Change"]
    worded = partial(lines.of_log, one_row=row is not None)
    listing.Listing(workflow.fields(question), headings, worded).show(find, format)
