import json

import pytest
from support import compare, node, to_csv

import binoc_vcs

TAG = "binoc.spreadsheet-damage"
GENES = ["TP53", "BRCA1", "EGFR", "KRAS", "MYC", "PTEN"]
IDS = [str(165717600295204021 + n * 70123456789012347) for n in range(6)]


def table(values, name="value", format="csv", *, keyed=True):
    rows = [[f"x{n}", value, n * 7][not keyed : 2 + keyed] for n, value in enumerate(values)]
    header = ["sample", name, "start"][not keyed : 2 + keyed]
    if format == "csv":
        return {"t.csv": to_csv([header, *rows])}
    return {"t.jsonl": "\n".join(json.dumps(dict(zip(header, row, strict=True))) for row in rows)}


def alarm(old, new, config=None):
    """The report, if it has the alarm."""
    changeset = compare(old, new, config)
    [changed] = (n for n in changeset.root.walk() if n.item_type == "tabular")
    assert (TAG in changed.tags) == ("spreadsheet" in changed.summary)
    return binoc_vcs.render(changeset) if TAG in changed.tags else ""


@pytest.fixture(params=["csv", "jsonl", "large", "unpaired"])
def changed(request, monkeypatch):
    """In a table of one column, a spoiled value is a row that went and another that came."""
    if request.param == "large":
        monkeypatch.setattr("binoc_vcs.rules.parse.delimited.IN_MEMORY", 0)
    options = {"format": "jsonl" if request.param == "jsonl" else "csv"}
    options["keyed"] = request.param != "unpaired"
    return lambda old, new, name="value": alarm(*(table(v, name, **options) for v in (old, new)))


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("SEPT2", "2-Sep"),
        ("Oct4", "04-Oct"),
        ("SEPT2", "Sep-02"),
        ("MARCH1", "3/1/2024"),
        ("DEC1", "2024-12-01 00:00:00"),
        ("SEPT9", "45544"),
        ("10-14", "Oct-14"),
        ("3/4", "4-Mar"),
    ],
)
def test_text_that_became_a_date(changed, text, date):
    assert f"'{text}' → '{date}'" in changed([*GENES, text], [*GENES, date])
    assert not changed([*GENES, date], [*GENES, text])


def test_dates_that_were_written_out_are_no_damage(changed):
    days = ["Sep 2", "Sep 3", "Oct 4"]
    assert not changed(days, ["2024-09-02", "2024-09-03", "2024-10-04"], "date")
    assert not changed(["3/4", "3/5"], ["2024-03-04", "2024-03-05"])
    assert not changed(
        ["2024-03-01", "2024-03-02", "3/4"], ["2024-03-01", "2024-03-02", "2024-03-04"]
    )
    assert not changed([*GENES, "Jan20"], [*GENES, "Jan-20"])
    assert not changed([*GENES, "SEPT2"], [*GENES, "SEPTIN2"])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda n: n[:15] + "000",
        lambda n: f"{int(n):.5E}",
        lambda n: f"{int(n):.2E}".replace(".", ","),
        lambda n: repr(float(n)),
        lambda n: f"{float(n):.1f}",
        lambda n: f"{float(f'{int(n):.5E}') / 1e12:.0f}" + "0" * 12,
    ],
)
def test_long_numbers_that_lost_digits(changed, spoil):
    spoiled = list(map(spoil, IDS))
    assert "6 cells in 'value' lost digits" in changed(IDS, spoiled)
    assert "1 cell in 'value' lost digits" in changed(IDS, [spoiled[0], *IDS[1:]])
    assert not changed(spoiled, IDS)


def test_other_long_codes(changed):
    assert changed(["4006381333931", "5901234123457"], ["4.00638E+12", "5.90123E+12"])
    assert changed([*GENES, "2310009E13"], [*GENES, "2.31E+19"])
    assert changed(IDS, [*IDS, "9.12345E+17"])


def test_long_numbers_that_changed_or_were_respelled_are_no_damage(changed):
    counters = [str(1234567890123400 + n) for n in range(30)]
    assert not changed(counters, [str(int(n) + 101) for n in counters])
    assert not changed(counters, [str(int(n) + 1) for n in counters])
    assert not changed(["1000000000000", "25"], ["1e+12", "25"])
    assert not changed(["1234567890123", "25"], ["1234570000000", "25"])
    assert not changed(["0.12345678901234567", "2.5"], ["0.123456789012346", "2.5"])


@pytest.mark.parametrize("error", ["#REF!", "#DIV/0!", "#N/A", "#NAME?", "#¡VALOR!", "########"])
def test_error_values_that_appeared(changed, error):
    assert error in changed(GENES, [*GENES[:-1], error])
    assert error in changed(GENES, [*GENES, error])
    assert not changed([error, *GENES], [error, *GENES, "APC"])


def test_errors_in_new_columns_and_tables_and_the_customary_missing_value():
    assert alarm("id,a\n1,x\n2,y\n", "id,a,b\n1,x,3\n2,y,#VALUE!\n")
    assert alarm({}, table(["1", "#REF!"]))
    assert not alarm({}, table(["1", "#N/A"]))
    assert not alarm(table(["1", "#N/A"]), table(["1", "#N/A", "#N/A"]))
    assert not alarm(table(GENES), table([*GENES, "#1", "see #REF! above"]))


def test_the_alarm_names_its_rows_once_and_under_a_declared_key_too():
    old, new = table([*GENES, "SEPT2"], "gene"), table([*GENES, "2-Sep"], "gene")
    config = "dataset: {tables: {defaults: {row_identity: {columns: [gene]}}}}"
    assert "'SEPT2' → '2-Sep'" in alarm(old, new, config)
    assert alarm(old, new).count("x6") == 1
    spoiled = node(compare(table(IDS), table([f"{int(n):.5E}" for n in IDS])))
    assert spoiled.summary.count("lost digits") == 1
