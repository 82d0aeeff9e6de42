"""Data that is damaged, not at hand, or beyond what can be read."""

import shutil

import pytest
from gate_support import faults, people, verdict
from support import TREES

MARKED = "<<<<<<< HEAD\n{0}=======\n{0}>>>>>>> side\n"
ENCRYPTED = b"Salted__" + bytes(range(200))


@pytest.fixture
def in_dvc(empty):
    empty.run("dvc", "init", "-q")
    empty.write({"t.csv": people(range(20))})
    empty.run("dvc", "add", "-q", "t.csv")
    empty.commit()
    return empty


def test_damage_to_dvc_data_fails_even_without_the_old_version(in_dvc):
    text = people(range(20))
    for broken, tag in (text[:99], "truncated"), ("404: Not Found", "unreadable"):
        in_dvc.write({"t.csv": broken})
        assert f"binoc.{tag}" in faults(in_dvc)
    shutil.rmtree(in_dvc.path / ".dvc/cache")
    for broken, tag in (MARKED.format(text), "conflict-markers"), ("<html></html>", "unreadable"):
        in_dvc.write({"t.csv": broken})
        assert f"t.csv: binoc.{tag}" in faults(in_dvc)
    in_dvc.write({"t.csv": people(range(21))})
    assert [found.path for found in verdict(in_dvc).unchecked] == ["t.csv"]
    assert "Not checked" in faults(in_dvc, strict=True)
    assert not faults(in_dvc, strict=True, accept=["content-unavailable"])

    pointer = (in_dvc.path / "t.csv.dvc").read_text()
    for broken, tag in (MARKED.format(pointer), "conflict-markers"), ("outs: [", "unreadable"):
        in_dvc.commit({"t.csv.dvc": broken})
        assert f"t.csv: binoc.{tag}: The DVC pointer t.csv.dvc" in faults(in_dvc, "HEAD^!")
        in_dvc.commit({"t.csv.dvc": pointer})
        assert not faults(in_dvc, "HEAD^!")


def test_strict_fails_on_sound_data_that_cannot_be_read_but_not_on_a_repair(repo):
    repo.write({"data/t.csv": ENCRYPTED})
    assert not faults(repo)
    assert "it is encrypted" in faults(repo, strict=True)
    repo.commit({"data/t.csv": "<html>"})
    repo.write({"data/t.csv": TREES})
    assert not faults(repo, strict=True)


def test_a_file_that_is_no_data_fails_only_when_it_breaks(repo):
    repo.commit({"settings.json": '{"a": 1}', "data/t.csv": "<html>"})
    repo.write({"settings.json": '{"a": 1,,}'})
    assert "settings.json: binoc.unreadable" in faults(repo)
    repo.commit()
    repo.write({"settings.json": '{"a": 2,,}', "data/t.csv": "<html> "})
    assert [fault.path for fault in verdict(repo, strict=True).faults] == ["data/t.csv"]


def test_a_change_cannot_pass_by_making_its_table_unreadable(repo):
    settings = "dataset: {tables: {defaults: {parse: {encoding: ascii}}}}"
    repo.write({".binoc.yaml": settings, "data/t.csv": "id,tré,height\n"})
    assert "Correct parse.encoding" in faults(repo)


def test_values_never_keeps_data_out_of_the_log(repo):
    repo.commit({".binoc.yaml": "history: {values: never}"})
    repo.commit({"data/t.csv": TREES[:28], "u.csv": "name,n\ncedar,#REF!\n"})
    said = faults(repo, "HEAD^!")
    assert ("spreadsheet-damage" in said, "truncated" in said) == (True, True)
    assert not any(value in said for value in ("cedar", "bir", "#REF!"))
