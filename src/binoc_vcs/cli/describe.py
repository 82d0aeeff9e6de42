"""`git binoc rules` and `schema`."""

import json

import click

from binoc_vcs.cli import options, output
from binoc_vcs.workflows import describe


@click.command(epilog=options.example("git binoc rules"))
def rules() -> None:
    """List the installed rules in dispatch order."""
    packs, families = describe.rules()
    lines = [f"packs: {packs}"]
    for family, descriptors in families.items():
        lines.append(f"{family}:")
        lines += (f"  {d.name:36} {' '.join(d.suffixes)}".rstrip() for d in descriptors)
    output.write("\n".join(lines) + "\n")


@click.command(epilog=options.example("git binoc schema config > binoc.schema.json"))
@click.argument("which", type=click.Choice(["changeset", "config"]), required=False)
def schema(which: str | None) -> None:
    """Print the JSON Schema of a changeset or of the config.

    Without an argument: an object that holds both.
    """
    schemas = describe.schemas()
    output.write(json.dumps(schemas[which] if which else schemas, indent=2) + "\n")
