"""Find a project's cache in DVC's config files."""

import configparser
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

_QUOTES = "\"'"


def cache_folder(dvc_dir: Path) -> Path:
    """The folder of the remote that `cache.local` names, or else `cache.dir`, or the default."""
    settings = dict(_settings(dvc_dir))
    remote, _ = settings.get(("cache", "local"), ("", dvc_dir))
    default = settings.get(("cache", "dir"), ("cache", dvc_dir))
    path, base = settings.get((f'remote "{remote.lower()}"', "url"), default)
    return base / Path(path).expanduser()


def _settings(dvc_dir: Path) -> Iterator[tuple[tuple[str, str], tuple[str, Path]]]:
    """Each section and key, with its value and the folder of its file. Later ones win."""
    user = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    homes = (
        Path(os.environ.get("DVC_SYSTEM_CONFIG_DIR") or "/etc/xdg/dvc"),
        Path.home() / "Library/Application Support/dvc",
        Path.home() / "AppData/Local/iterative/dvc",
        Path(os.environ.get("DVC_GLOBAL_CONFIG_DIR") or user / "dvc"),
        dvc_dir,
    )
    for file in (*(home / "config" for home in homes), dvc_dir / "config.local"):
        parser = configparser.ConfigParser(
            interpolation=None, strict=False, inline_comment_prefixes=("#",)
        )
        with contextlib.suppress(OSError, ValueError, configparser.Error):
            parser.read_file(line.strip() for line in file.read_text("utf-8").splitlines())
        for section in parser.sections():
            for key, value in parser.items(section):
                name = section.strip("'").lower()
                yield (name, key), (str(value).strip(_QUOTES), file.parent)
