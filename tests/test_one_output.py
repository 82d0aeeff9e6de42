"""No result depends on Python's hash seed."""

import sys

from support import ROOT, Repo, to_csv, write

EVERY_VECTOR = """
import sys, binoc_vcs
for folder in sys.argv[1:]:
    found = binoc_vcs.diff(f"{folder}/before", f"{folder}/after", no_index=True)
    print(binoc_vcs.render(found, "json"), binoc_vcs.render(found, verbosity="full"))
"""


def test_every_vector_gives_one_output_under_several_seeds(tmp_path):
    rows = [[f"k{n}", n % 7] for n in range(300)]
    for side, size in (("before", 100), ("after", 60)):
        parts = {f"{side}{n}.csv": rows[n : n + size] for n in range(0, 300, size)}
        write(tmp_path / side, {name: to_csv([["id", "n"], *part]) for name, part in parts.items()})
    folders = [tmp_path, *(after.parent for after in ROOT.glob("vectors/*/after"))]
    folders = [folder for folder in folders if (folder / "before").exists()]
    run = Repo(tmp_path).run
    outputs = {
        run(sys.executable, "-c", EVERY_VECTOR, *folders, PYTHONHASHSEED=str(seed)).stdout
        for seed in range(3)
    }
    assert len(outputs) == 1
