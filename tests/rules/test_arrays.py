"""Arrays are told by variables, shapes, types and values, whichever format holds them."""

import io
import os
import signal
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import compare, extracted, node, sides, summaries

import binoc_vcs
from binoc_vcs.rules.arrays import blocks, hdf5, strided

X = np.random.default_rng(0).integers(1, 1000, (40, 6)) / 4
LABELS = np.random.default_rng(1).integers(0, 3, 200)
PEOPLE = np.array([(1, "Ann", (1, 2)), (2, "Bo", (3, 4))], "i4, U5, 2f4")
PEOPLE.dtype.names = "id", "name", "at"


def npy(array):
    np.save(data := io.BytesIO(), array)
    return data.getvalue()


def npz(**arrays):
    np.savez_compressed(data := io.BytesIO(), **arrays)
    return data.getvalue()


def h5(edit=None, **members):
    with h5py.File(data := io.BytesIO(), "w") as file:
        file.update(members)
        if edit:
            edit(file)
    return data.getvalue()


def netcdf(days, heat, lat=(10.0, 20.0), **attributes):
    def edit(file):
        file.attrs["_NCProperties"] = "version=2"
        file["time"].attrs["units"] = "days since 2024-01-01"
        file["heat"].attrs.update(attributes)
        for axis, name in enumerate(("time", "lat")):
            file[name].make_scale(name)
            file["heat"].dims[axis].attach_scale(file[name])

    return h5(edit, time=list(days), lat=lat, heat=heat)


def classic(heat):
    """Classic NetCDF with the records `time` and `heat`, the second of three shorts."""

    def words(*parts):
        return b"".join(
            p.to_bytes(4) if isinstance(p, int) else words(len(p)) + p + bytes(-len(p) % 4)
            for p in parts
        )

    def header(start):
        axes = words(len(heat), 10, 2, b"time", 0, b"x", 3, 12, 1, b"title", 2, b"Heat")
        time = words(b"time", 1, 0, 0, 0, 4, 4, start)
        return (
            b"CDF\1" + axes + words(11, 2) + time + words(b"heat", 2, 0, 1, 0, 0, 3, 8, start + 4)
        )

    rows = (n.to_bytes(4) + np.array([*row, 0], ">i2").tobytes() for n, row in enumerate(heat))
    return header(len(header(0))) + b"".join(rows)


def edited(array, index, value, field=None):
    copy = array.copy()
    (copy[field] if field else copy)[index] = value
    return copy


def told(old, new, name="a.npy", config=None):
    """The summary, the sentences beneath it, and the first example of each block."""
    old, new = (npy(side) if isinstance(side, np.ndarray) else side for side in (old, new))
    found = node(compare({name: old}, {name: new}, config), name)
    lines = [found.summary]
    for block in found.detail_blocks:
        first = block.examples[0]
        example = f"{first.locator.get('at')}: {first.before} → {first.after}"
        lines += [fact.after for fact in block.examples] if block.id == "facts" else [example]
    return lines + [diagnostic.message for diagnostic in found.diagnostics]


HEAT = np.arange(8.0).reshape(4, 2)
CASES = {
    "one value": ("npy", X, edited(X, (3, 1), 7)),
    "a region": ("npy", X, edited(X, np.s_[3:6, 2], X[3:6, 2] + [1, 2, -0.5])),
    "an offset": ("npy", X, X - 273.15),
    "a factor": ("npy", X, X * 1000),
    "NaN": ("npy", edited(X, np.s_[:2, 0], np.nan), edited(X, np.s_[1:4, 0], np.nan)),
    "appended": ("npy", X[:30], X),
    "appended and edited": ("npy", X[:30], edited(X, (29, 0), 7)),
    "removed in the middle": ("npy", X, np.delete(X, [5, 9], 0)),
    "inserted and edited": ("npy", np.delete(X, 5, 0), edited(X, (20, 0), 7)),
    "a rolling window": ("npy", X[:30], X[4:34]),
    "shuffled": ("npy", X, X[::-1]),
    "a column": ("npy", X, np.delete(X, 2, 1)),
    "grown both ways": ("npy", X[:30, :4], X),
    "labels": ("npy", LABELS[:150], edited(LABELS, [7, 8], 5)),
    "reshaped": ("npy", X, X.reshape(20, 2, 6)),
    "transposed": ("npy", X, X.T),
    "another array": ("npy", X, X[:30, :4] + 1),
    "Fortran order": ("npy", X, np.asfortranarray(X)),
    "Fortran order and a value": ("npy", X, np.asfortranarray(edited(X, (3, 1), 7))),
    "byte order": ("npy", X, X.astype(">f8")),
    "a narrower type": ("npy", X / 3, edited(X / 3, (3, 1), 7).astype("f4")),
    "large integers": ("npy", np.array([2**53 + 1, 5]), np.array([2**53, 5.0])),
    "text": ("npy", np.array([b"ash", b"elm"]), np.array(["ash", "élm tree"])),
    "numbers to text": ("npy", np.array([1]), np.array(["1"])),
    "dates": ("npy", np.array(["2024-01-01", "NaT"], "M8[D]"), np.array(["NaT", "NaT"], "M8[D]")),
    "a scalar": ("npy", np.array(1), np.array(2)),
    "emptied": ("npy", X, X[:0]),
    "records": ("npy", PEOPLE, edited(PEOPLE, (1, 0), 9, "at")),
    "a field": ("npy", PEOPLE, PEOPLE[["id", "at"]]),
    "variables": ("npz", npz(x=X, y=LABELS, z=[1]), npz(x=X, labels=LABELS, w=[2.0])),
    "several grow": ("npz", npz(x=X[:30], y=LABELS[:30]), npz(x=X, y=LABELS[:40])),
    "attributes": (
        "h5",
        h5(lambda f: f["g/x"].attrs.update(unit="m", fill=np.nan), **{"g/x": X}),
        h5(lambda f: f["g/x"].attrs.update(unit="km", fill=np.nan), **{"g/x": X}),
    ),
    "compressed": ("h5", h5(x=X), h5(lambda f: f.create_dataset("x", data=X, compression="gzip"))),
    "strings": ("h5", h5(s=["ash", "elm"], t="a"), h5(s=["ash", "oak"], t="b")),
    "a loop of links": ("h5", h5(x=X), h5(lambda f: f.update(again=f["/"]), x=X)),
    "later days": (
        "nc",
        netcdf(range(3), HEAT[:3]),
        netcdf(range(1, 4), edited(HEAT, (2, 1), 9)[1:]),
    ),
    "flipped": ("nc", netcdf(range(4), HEAT), netcdf(range(4), HEAT[:, ::-1], (20.0, 10.0))),
    "repacked": (
        "nc",
        netcdf(range(4), edited(HEAT, (0, 0), np.nan)),
        netcdf(
            range(4), edited(HEAT * 2, (0, 0), -9).astype("i2"), scale_factor=0.5, _FillValue=-9
        ),
    ),
    "classic": ("nc", classic([(1, 2, 3)]), classic([(1, 2, 7), (4, 5, 6)])),
}
EXPECTED = {
    "one value": ["1 value changed", "[3, 1]: 233.75 → 7"],
    "a region": [
        "3 values changed",
        "3 of 240 values changed, at rows 3 to 5 and column 2, by between -0.5 and +2",
        "[3, 2]: 69.5 → 70.5",
    ],
    "an offset": [
        "240 values changed",
        "All 240 values changed, by -273.15",
        "[0, 0]: 212.5 → -60.64999999999998",
    ],
    "a factor": [
        "240 values changed",
        "All 240 values changed, by a factor of 1000",
        "[0, 0]: 212.5 → 212500",
    ],
    "NaN": [
        "3 values changed",
        "3 of 240 values changed, at rows 0 to 3 and column 0; 2 became missing; 1 had been "
        "missing",
        "[0, 0]: NaN → 212.5",
    ],
    "appended": ["10 rows appended (30 → 40)"],
    "appended and edited": ["10 rows appended (30 → 40); 1 value changed", "[29, 0]: 231 → 7"],
    "removed in the middle": ["2 rows removed (40 → 38)", "Removed: rows 5 and 9"],
    "inserted and edited": [
        "1 row added (39 → 40); 1 value changed",
        "Added: row 5",
        "[20, 0]: 142.5 → 7",
        "Slices have moved, so a changed one was matched by its place between identical ones",
    ],
    "a rolling window": ["4 rows removed; 4 rows appended", "Removed: rows 0 to 3"],
    "shuffled": ["Rows reordered"],
    "a column": ["1 column removed (6 → 5)", "Removed: column 2"],
    "grown both ways": ["10 rows appended (30 → 40); 2 columns appended (4 → 6)"],
    "labels": [
        "50 values appended (150 → 200); 2 values changed",
        "2 of 150 values changed, at indexes 7 to 8, by between +3 and +5",
        "[7]: 2 → 5",
    ],
    "reshaped": ["Reshaped from 40×6 to 20×2×6, with the same values"],
    "transposed": ["Transposed from 40×6 to 6×40, with the same values"],
    "another array": ["Shape changed from 40×6 to 30×4, and the values do not line up"],
    "Fortran order": ["Memory order changed from C to Fortran; data identical"],
    "Fortran order and a value": ["1 value changed", "[3, 1]: 233.75 → 7"],
    "byte order": ["Saved differently; data identical"],
    "a narrower type": [
        "Type changed from float64 to float32; 1 value changed; 163 values rounded to the new type",
        "[3, 1]: 77.91666666666667 → 7",
    ],
    "large integers": [
        "Type changed from int64 to float64; 1 value changed",
        "[0]: 9007199254740993 → 9007199254740992",
    ],
    "text": ["1 value changed", "[1]: elm → élm tree"],
    "numbers to text": ["Type changed from int64 to text (values not compared)"],
    "dates": ["1 value changed", "[0]: 2024-01-01 → NaT"],
    "a scalar": ["1 value changed", ": 1 → 2"],
    "emptied": ["40 rows removed (40 → 0); no values are left"],
    "records": ["1 value changed in 'at'", "at[1, 0]: 3 → 9"],
    "a field": ["Field removed: 'name'"],
    "variables": ["Variable renamed: 'y' → 'labels'; variable removed: 'z'; variable added: 'w'"],
    "several grow": ["10 rows appended to 'x' (30 → 40); 10 values appended to 'y' (30 → 40)"],
    "attributes": ["1 attribute changed", "g/x.unit: m → km"],
    "compressed": ["Compression changed from none to gzip; data identical"],
    "strings": ["2 values changed in 's' and 't'", "s[1]: elm → oak"],
    "a loop of links": ["Link 'again' added ('/', not followed)"],
    "later days": [
        "1 slice removed along 'time'; 1 slice appended along 'time'; 1 value changed in 'heat'",
        "Removed: time 2024-01-01",
        "Appended: time 2024-01-04",
        "heat[time 2024-01-03, lat 20]: 5 → 9",
    ],
    "flipped": ["Slices reordered along 'lat'"],
    "repacked": [
        "Type of 'heat' changed from float64 to int16; 2 attributes added",
        "heat._FillValue: None → -9",
    ],
    "classic": [
        "1 slice appended along 'time' (1 → 2); 1 value changed in 'heat'",
        "Appended: time 1",
        "heat[time 0, x index 2]: 3 → 7",
    ],
}


@pytest.mark.parametrize("case", CASES)
def test_what_changed_is_named(case):
    suffix, old, new = CASES[case]
    assert told(old, new, f"a.{suffix}") == EXPECTED[case]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(1, 9), min_size=1, max_size=3), st.integers(0, 999))
def test_every_change_is_found_whatever_the_blocks_and_the_storage(shape, seed):
    dice = np.random.default_rng(seed)
    old = dice.random(shape)
    new = np.where(dice.random(shape) < 0.2, -1, old)
    chunks = tuple(int(dice.integers(1, length + 1)) for length in shape)
    files = [
        (npz(x=np.asfortranarray(old)), npz(x=new), "a.npz"),
        (h5(x=old), h5(lambda f: f.create_dataset("x", data=new, chunks=chunks)), "a.h5"),
    ]
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as folder:
        patch.setattr(blocks, "_BLOCK_BYTES", 8 * int(dice.integers(4, 30)))
        patch.setattr(strided, "_CHEAP", 0)
        before, after, name = files[seed % 2]
        changeset = binoc_vcs.diff(
            *sides(Path(folder), {name: before}, {name: after}), no_index=True
        )
        rows = extracted(changeset, name, "cells_changed")[1:] if changeset.changed else []
    changed = np.argwhere(old != new).tolist()
    assert sorted(rows) == sorted(
        ["x", ",".join(map(str, at)), str(old[*at]), "-1"] for at in changed
    )
    assert not changed or node(changeset, name).details["array"]["values_changed"] == len(changed)


def test_the_tolerance_spares_measurements_and_what_it_names():
    noisy = edited(X * (1 + 1e-7), np.s_[:3, 0], [np.inf, np.nan, X[2, 0] + 1])
    old, new = npz(x=X, ids=[10**9], n=[5]), npz(x=noisy, ids=[10**9 + 1], n=[6])
    config = (
        "dataset: {tables: {defaults: {tolerance: {relative: 1e-6, columns: {n: {absolute: 1}}}}}}"
    )
    found = node(compare({"a.npz": old}, {"a.npz": new}, config), "a.npz")
    assert found.details["array"]["values_by_variable"] == {"x": 3, "ids": 1}
    assert found.details["cells_within_tolerance"] == 238
    assert found.summary.endswith("; 238 values differ only within the tolerance")


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def test_a_pickle_is_never_loaded_and_spoils_only_its_own_variable():
    old, new = (np.array([Trap(), n], object) for n in (1, 2))
    assert told(npz(p=old, x=X), npz(p=old, x=X[:30]), "a.npz")[1:] == []
    found = node(compare({"a.npz": npz(p=old, x=X)}, {"a.npz": npz(p=new, x=X + 1)}), "a.npz")
    assert found.summary == "240 values changed in 'x'; values not compared in 'p'"
    assert found.details["unread"] == {"from": "unsupported", "to": "unsupported"}
    assert not Path("unpickled").exists()


def test_nothing_in_another_file_is_read(tmp_path):
    def pointing(at):
        (tmp_path / f"{at}.h5").write_bytes(h5(x=np.full(4, at)))

        def edit(file):
            file["link"] = h5py.ExternalLink(tmp_path / f"{at}.h5", "x")
            file["soft"] = h5py.SoftLink("/link")
            file.create_dataset("raw", (4,), "u1", external=[(tmp_path / f"{at}.h5", 0, 4)])
            layout = h5py.VirtualLayout((4,), "i8")
            layout[:] = h5py.VirtualSource(str(tmp_path / f"{at}.h5"), "x", (4,))
            file.create_virtual_dataset("virtual", layout)

        return {"a.h5": h5(edit)}

    found = node(compare(pointing(1), pointing(2)), "a.h5")
    edits = [(edit["verb"], edit["params"]["name"]) for edit in found.details["edits"]]
    assert edits == [("array.link", name) for name in ("link", "raw", "virtual")]


def test_the_report_on_many_variables_is_short():
    old = {f"layer{n}/w": X[: n % 30 + 5] for n in range(100)}
    new = {name: values + 1 for name, values in old.items()}
    summary, *lines = told(h5(**old), h5(**new), "a.h5")
    assert summary.endswith("'layer29/w', 'layer59/w', 'layer89/w' and 97 more")
    assert lines[8:9] == ["And 92 more"]


def test_withheld_values_coordinates_and_attributes_stay_out_of_history(repo):
    repo.commit({".binoc.yaml": "history: {values: never}"})
    repo.commit({"a.nc": netcdf(range(3), HEAT[:3], (71.5, 72.5), unit="kelvin")})
    new = edited(HEAT, (2, 1), 987.25)
    repo.commit({"a.nc": netcdf(range(4), new, (71.5, 72.5), unit="celsius")})
    record = binoc_vcs.render(binoc_vcs.changelog("HEAD~..HEAD", repo=repo.path)[0], "json")
    assert "1 of 6 values changed, at time index 2 and lat index 1" in record
    assert not [word for word in ("987.", "982.", "72.5", "2024-01", "celsius") if word in record]


def huge(file):
    file.create_dataset("x", (10**6, 10**6), "f8", chunks=(10, 10))


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        *((f"a.{suffix}", b"<html>Not found</html>", "damaged") for suffix in ("npy", "npz", "nc")),
        ("a.npy", npy(X)[:-1], "damaged"),
        ("a.npy", npy(X)[:20], "damaged"),
        ("a.h5", h5(x=X)[:-9], "damaged"),
        ("a.nc", classic([(1, 2, 3)])[:-4], "damaged"),
        ("a.npy", npy(X) + npy(X), "unsupported"),
        ("a.hdf", b"\x0e\x03\x13\x01" + bytes(99), "unsupported"),
        ("a.h5", h5(huge), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_reasons_for_not_reading_are_kept_apart(name, content, reason):
    assert node(compare({}, {name: content}), name).details["unread"] == {"to": reason}


def test_a_crash_of_the_hdf5_library_spoils_only_one_file():
    assert compare({}, {"a.h5": h5(x=X)}).complete
    hdf5._child_of(os.getpid()).process.send_signal(signal.SIGSEGV)
    changeset = compare({}, {"a.h5": h5(x=X), "b.h5": h5(y=X)})
    assert node(changeset, "a.h5").details["unread"] == {"to": "damaged"}
    assert node(changeset, "b.h5").summary == "New file (1 variable: 'y')"


def test_without_the_extra_the_bytes_are_told_with_what_to_install(monkeypatch):
    old, new = h5(x=X), h5(x=X + 1)
    monkeypatch.setitem(sys.modules, "h5py", None)
    summary, error = told(old, new, "a.h5")
    assert summary.startswith("Bytes changed")
    assert "(unsupported)" in error
    assert "`arrays` extra of binoc-vcs. Run `pip install h5py`" in error


def test_a_new_file_is_described():
    changeset = compare({}, {"a.npy": npy(X), "b.npz": npz(x=X, y=LABELS)})
    assert summaries(changeset) == {
        "a.npy": "New array (40×6 float64)",
        "b.npz": "New file (2 variables: 'x' and 'y')",
    }
