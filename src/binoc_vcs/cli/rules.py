"""`git binoc rules`."""

import click

from binoc_vcs.cli import options, output
from binoc_vcs.workflows import rules as workflow


@click.command(epilog=options.example("git binoc rules"))
def rules() -> None:
    """List the installed rules in dispatch order."""
    packs, families = workflow.rules()
    lines = [f"packs: {packs}"]
    for family, descriptors in families.items():
        lines.append(f"{family}:")
        lines += (f"  {d.name:36} {' '.join(d.suffixes)}".rstrip() for d in descriptors)
    output.write("\n".join(lines) + "\n")
