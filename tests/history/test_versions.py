import io
import json

import pyarrow
import pytest
from pyarrow import parquet
from support import compare, to_csv

from binoc_vcs.history.versions import suggested_step

HEADER = ("id", "lat", "lon", "mass")
ROWS = [(f"s{n}", f"{n}.25", f"-{n + 300}.5", str(1000 + 7 * n * n)) for n in range(1, 101)]


def swapped(rows):
    return [(name, lon, lat, mass) for name, lat, lon, mass in rows]


@pytest.mark.parametrize(
    ("rows", "step"),
    [
        ([(*row[:3], row[3] + "000") for row in ROWS], "major, as a column was rescaled"),
        ([(*row[:3], "") for row in ROWS], "major, as a column was cleared"),
        (swapped(ROWS), "major, as columns were swapped"),
        (swapped(ROWS[:3]) + ROWS[3:], "patch"),
        (ROWS[:80], "major, as a table lost 20 of its 100 rows"),
        (ROWS[:81], "minor"),
    ],
)
def test_a_change_of_meaning_or_a_large_loss_is_major(rows, step):
    changeset = compare(to_csv([HEADER, *ROWS]), to_csv([HEADER, *rows]))
    assert suggested_step(changeset).startswith(step)


@pytest.mark.parametrize(("kept", "step"), [(4, "minor"), (2, "major")])
def test_a_small_table_must_lose_half(kept, step):
    changeset = compare(to_csv([HEADER, *ROWS[:5]]), to_csv([HEADER, *ROWS[:kept]]))
    assert suggested_step(changeset).startswith(step)


def test_a_nested_field_that_went_is_major():
    def names(*languages):
        rows = [{"id": n, "name": {code: f"{code}{n}" for code in languages}} for n in range(9)]
        return {"t.json": json.dumps(rows)}

    step = suggested_step(compare(names("en", "cy"), names("en")))
    assert step == "major, as a nested field was removed"


def test_a_struct_that_gains_a_field_breaks_nothing():
    def table(**more):
        sink = io.BytesIO()
        rows = [{"id": n, "meta": {"size": n, **more}} for n in range(9)]
        parquet.write_table(pyarrow.Table.from_pylist(rows), sink)
        return {"t.parquet": sink.getvalue()}

    assert not suggested_step(compare(table(), table(lang="en"))).startswith("major")
