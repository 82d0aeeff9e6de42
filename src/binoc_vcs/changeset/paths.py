"""Logical paths: `/` enters a folder and `/>` opens a file, as in `a.zip/>d/t.csv`."""

from collections.abc import Iterator


def child(parent: str, name: str, *, opened: bool = False) -> str:
    """The path of `name` in a folder or, if `opened`, inside a file."""
    segment = "\\" + name if name.startswith((">", "\\")) else name
    segment = printable(segment.replace("/", "\\x2f"))
    if opened:
        return f"{parent}/>{segment}"
    return f"{parent}/{segment}" if parent else segment


def printable(name: str) -> str:
    r"""Write the bytes of a name that are not UTF-8 as `\xNN`."""
    if name.isascii():
        return name
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def ancestors(path: str) -> Iterator[str]:
    """Nearest first, without the root."""
    while path := parent(path):
        yield path


def outermost(path: str) -> str:
    """The file on disk that holds `path`."""
    return path.partition("/>")[0]


def contains(ancestor: str, path: str) -> bool:
    return not ancestor or path == ancestor or path.startswith(ancestor + "/")


def name(path: str) -> str:
    return path.rpartition("/")[2].removeprefix(">")


def of(file: str) -> str:
    """The logical path of a file in a snapshot."""
    return "/".join(child("", segment) for segment in file.split("/"))
