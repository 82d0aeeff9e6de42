"""Write a file whole or not at all."""

import contextlib
import glob
import os
import shutil
from pathlib import Path

from binoc_vcs.errors import BinocError, is_disk_full


def write(path: Path, data: bytes) -> None:
    try:
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            path.write_bytes(data)
        else:
            _replace(path.resolve(), data)
    except OSError as error:
        if is_disk_full(error):
            raise BinocError(f"Cannot write {path}: the disk is full. Free some space.") from error
        raise BinocError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def remove_drafts(path: Path) -> None:
    """Remove what a killed `write` left beside a file. Nobody may be writing it now."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.[0-9]*.tmp"):
        draft.unlink()


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())  # or a power cut could leave the name on an empty file
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
