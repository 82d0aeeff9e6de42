"""`git binoc schema`."""

import json

import click

from binoc_vcs.cli import options, output
from binoc_vcs.workflows import schema as workflow


@click.command(epilog=options.example("git binoc schema config > binoc.schema.json"))
@click.argument(
    "which",
    type=click.Choice(["changeset", "config"]),
    required=False,
    metavar="[changeset|config]",
)
def schema(which: str | None) -> None:
    """Print the JSON Schema of a changeset or of the config.

    Without an argument: an object that holds both.
    """
    schemas = workflow.schemas()
    output.write(json.dumps(schemas[which] if which else schemas, indent=2) + "\n")
