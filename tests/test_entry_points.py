"""Our reading of entry points agrees with the standard library's."""

import shutil
import sys
from importlib.metadata import entry_points

import pytest

from binoc_vcs import helpers

DECLARATIONS = {
    "first/My_Plugin-2.0.dist-info": "[binoc_vcs.renderers]\n# old = a:b\nnew = os : stat [x]\n",
    "first/bare.egg-info": "[other]\nx=a:b\n\n[binoc_vcs.renderers]\ndeep=os:path.join\nall = os\n",
    "second/my.plugin-1.0.dist-info": "[binoc_vcs.renderers]\nhidden = os:getcwd\n",
}


@pytest.mark.parametrize("zipped", [False, True])
def test_the_same_objects_are_found(tmp_path, monkeypatch, request, zipped):
    for name, text in DECLARATIONS.items():
        (folder := tmp_path / name).mkdir(parents=True)
        (folder / "entry_points.txt").write_text(text)
        (folder / "METADATA").write_text(f"Name: {folder.stem.partition('-')[0]}\n")
    first = str(tmp_path / "first")
    first = shutil.make_archive(first, "zip", first) if zipped else first
    monkeypatch.setattr(sys, "path", [first, str(tmp_path / "second"), "absent", *sys.path])
    helpers._installed.cache_clear()
    request.addfinalizer(helpers._installed.cache_clear)

    ours = {name: entry.load() for name, entry in helpers.group("renderers").items()}

    assert ours == {entry.name: entry.load() for entry in entry_points(group="binoc_vcs.renderers")}
    assert {"new", "deep", "all", "markdown"} <= ours.keys()
    assert "hidden" not in ours
