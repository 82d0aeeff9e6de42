import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from support import EDITED, TREES, Repo

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test sees the user's git or DVC settings, or the repository it is run from."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    settings = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(tmp_path.parent),
        "DVC_NO_ANALYTICS": "1",
        "DVC_TEST": "1",  # turns the update check off
        "DVC_SITE_CACHE_DIR": str(tmp_path / "dvc-state"),
        "DVC_GLOBAL_CONFIG_DIR": str(tmp_path / "dvc-config"),
        "PRE_COMMIT_HOME": str(tmp_path / "pre-commit"),
        "COLUMNS": "80",
    }
    for role in ("AUTHOR", "COMMITTER"):
        settings |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.org"}
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def empty(tmp_path):
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def repo(empty):
    """Two tags, between which one cell of data/t.csv changes."""
    empty.commit({"data/t.csv": TREES, "README": "Trees\n"}, "v1", "Add the trees")
    empty.commit({"data/t.csv": EDITED}, "v2", "Measure the cedar")
    return empty


@pytest.fixture(params=["small", "large"])
def size(request, monkeypatch):
    """Run a test again, with CSV and JSON Lines sent down the paths for large files."""
    if request.param == "large":
        monkeypatch.setattr("binoc_vcs.rules.parse.delimited.IN_MEMORY", 0)
        monkeypatch.setattr("binoc_vcs.rules.parse.json.IN_MEMORY", 0)
        monkeypatch.setattr("binoc_vcs.tables.read.rows.MAX_HELD_CELLS", 100)
