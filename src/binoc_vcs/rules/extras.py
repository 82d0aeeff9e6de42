"""The libraries that come only with an extra."""

from importlib.util import find_spec

from binoc_vcs.sdk import UnsupportedError

_PACKAGES = {"arrays": {"h5py": "h5py"}, "geo": {"shapefile": "pyshp", "shapely": "shapely"}}
"""For each extra, its packages by the names of their modules."""


def remedy(extra: str, wanted: str) -> str:
    """A sentence that says what to install, or nothing if the extra is installed."""
    if all(map(find_spec, _PACKAGES[extra])):
        return ""
    command = f"pip install {' '.join(_PACKAGES[extra].values())}"
    return f"{wanted} need the `{extra}` extra of binoc-vcs. Run `{command}`"


def require(extra: str, files: str) -> None:
    if message := remedy(extra, files):
        raise UnsupportedError(message)
