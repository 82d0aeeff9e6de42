"""`git binoc draft`."""

from pathlib import Path

import click

from binoc_vcs.cli import options, time_limit


@click.command(epilog=options.example("git add data && git binoc draft"))
@click.option(
    "--message",
    type=options.FILE,
    metavar="FILE",
    help="Add the summary to this commit message, and print nothing.",
)
@time_limit.timeout
def draft(message: Path | None, timeout: float) -> None:
    """Draft the changelog entry for what is staged.

    It is printed and saved as binoc/draft.md in the git directory. This always exits with 0, so
    that as a hook it never blocks a commit.
    """
    if time_limit.delegated(timeout, "`git binoc-diff --staged` has no time limit."):
        return
    from binoc_vcs.cli import output
    from binoc_vcs.comparison.project import Project
    from binoc_vcs.integrations import hooks
    from binoc_vcs.workflows import draft as workflow

    project = Project.find()
    text = "" if hooks.stand_back(project.repository) else workflow.draft(project, message)
    if not message:
        output.write(text)
