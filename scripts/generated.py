"""Files that are made from the source. Run this to write them; a test checks they are current."""

from inspect import cleandoc
from pathlib import Path

import click

from binoc_vcs import sdk
from binoc_vcs.cli import main
from binoc_vcs.integrations import hooks

ROOT = Path(__file__).parent.parent
VECTORS = sorted(path.parent for path in ROOT.glob("vectors/*/manifest.toml"))


def commands(name, command):
    """A command and each of its subcommands, with the words that run it."""
    yield name, command
    if isinstance(command, click.Group):
        for inner in command.list_commands(None):
            yield f"{name} {inner}", command.get_command(None, inner)


def roff(text):
    lines = text.replace("\b\n", "").replace("\\", r"\e").replace("-", r"\-").splitlines()
    return "\n".join(r"\&" + line if line.startswith((".", "'")) else line for line in lines)


def man_page(script, top):
    lines = [
        f'.TH {script.upper()} 1 "" binoc-vcs',
        ".SH NAME",
        roff(f"{script} - {top.get_short_help_str(200)}"),
    ]
    for name, command in commands(script.replace("git-", "git "), top):
        context = click.Context(command, info_name=name, **main.HELP)
        usage = " ".join([name, *command.collect_usage_pieces(context)])
        lines += [
            f'.SH "{roff(name.upper())}"',
            f".B {roff(usage)}",
            ".PP",
            roff(cleandoc(command.help)),
        ]
        options = (p for p in command.params if isinstance(p, click.Option))
        for flag, text in filter(None, (option.get_help_record(context) for option in options)):
            lines += [".TP", f".B {roff(flag)}", roff(text)]
        lines += [".PP", ".nf", roff(command.epilog), ".fi"]
    return "\n".join(lines) + "\n"


def files():
    pages = {f"man/{script}.1": man_page(script, main.top(script)) for script in main.SCRIPTS}
    for part, commands in hooks.PARTS.items():
        folder = "hooks/gate" if part == "gate" else "hooks"  # two parts have a commit-msg hook
        pages |= {f"{folder}/{name}": hooks.script(name, [part]) for name in commands}
    return pages


if __name__ == "__main__":
    for name, text in files().items():
        (ROOT / name).write_bytes(text.encode())
        if name.startswith("hooks/"):
            (ROOT / name).chmod(0o755)
    for vector in VECTORS:
        sdk.check_vector(vector, update=True)
