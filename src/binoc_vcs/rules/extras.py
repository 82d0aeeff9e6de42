"""The libraries that come only with an extra."""

from importlib.util import find_spec

from binoc_vcs.sdk import UnsupportedError

_PACKAGES = {"arrays": {"h5py": "h5py"}, "geo": {"shapefile": "pyshp", "shapely": "shapely"}}
"""For each extra, its packages by the names of their modules."""


def require(extra: str, files: str) -> None:
    """Raise an error that says what to install, unless it is installed."""
    if not all(map(find_spec, _PACKAGES[extra])):
        command = f"pip install {' '.join(_PACKAGES[extra].values())}"
        raise UnsupportedError(f"{files} need the `{extra}` extra of binoc-vcs. Run `{command}`")
