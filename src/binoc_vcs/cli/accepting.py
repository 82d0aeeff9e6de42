"""What the commands that run the gate share."""

import click

accept = click.option(
    "--accept",
    multiple=True,
    metavar="NAME",
    help="A tag or a limit that is meant this time. May be repeated.",
)
