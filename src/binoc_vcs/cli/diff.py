"""`git binoc-diff`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from binoc_vcs.cli import options
from binoc_vcs.cli.output import OutputOptions
from binoc_vcs.cli.progress import working
from binoc_vcs.comparison import arguments, rendering
from binoc_vcs.comparison.period import Period
from binoc_vcs.comparison.project import Project, in_repository
from binoc_vcs.sdk import Section
from binoc_vcs.workflows import diff as workflow


@click.command(
    cls=options.WithPaths,
    epilog=options.example(
        "git binoc-diff v1 v2 -- data/",
        "git binoc-diff --since 2024 --until 2024",
        "git binoc-diff --no-index old.csv new.csv --key id",
    ),
)
@click.argument("revisions", nargs=-1, metavar="[A [B]] [-- PATH...]")
@options.staged
@click.option(
    "--no-index", is_flag=True, help="Compare plain files or folders, each with the next."
)
@options.period
@options.reading
@options.output
@click.option("--exit-code", is_flag=True, help="Exit with 1 if anything differs.")
@click.option("--note", is_flag=True, help="Also record the changeset as a note on B.")
@options.working
def diff(
    revisions: tuple[str, ...],
    paths: tuple[str, ...] | None,
    staged: bool,
    no_index: bool,
    since: str | None,
    until: str | None,
    config: Path | None,
    key: tuple[str, ...],
    tolerance: float | None,
    exit_code: bool,
    note: bool,
    fetch: bool,
    jobs: int | None,
    scheduler: str | None,
    **shown: Any,
) -> int:
    """Say what changed in the data.

    Takes A B, A..B or A...B, as git diff does. Without B it compares with the working tree, and
    without A from HEAD. With --since or --until it gives the net change of that period's commits.
    """
    output, period = OutputOptions(**shown), Period.parse(since, until)
    if no_index and (staged or note):
        raise click.UsageError("--no-index works outside git, so not with --staged or --note.")
    if period and (no_index or staged):
        raise click.UsageError(
            "--since and --until select commits, so not with --staged or --no-index."
        )
    with working("Comparing", jobs, scheduler) as executor:
        if no_index:
            files = [*revisions, *(paths or ())]
            comparisons = arguments.of_paths(files, config=config, key=key, tolerance=tolerance)
        else:
            project = Project.find(fetch=fetch)
            names, limits = arguments.split_arguments(project, revisions, paths)
            limits = in_repository(limits)
            comparisons = [
                arguments.of_revisions(
                    project,
                    names,
                    limits,
                    staged=staged,
                    period=period,
                    config=config,
                    key=key,
                    tolerance=tolerance,
                )
            ]
            if note:
                from binoc_vcs.workflows import record

                record.note(project, comparisons[0], executor)
        identify = bool(output.formats - {"markdown", "terminal", "html"})
        changesets = [
            workflow.explain(comparison, executor, identify=identify) for comparison in comparisons
        ]
    report = rendering.report(map(Section, changesets), comparisons[-1].config)
    if output.reads_data:
        from binoc_vcs.workflows.previews import Compared

        report = replace(report, origin=Compared(changesets, comparisons, config))
    output.show(report)
    return int(exit_code and any(changeset.changed for changeset in changesets))
