import pytest

from binoc_vcs.tables.read.kinds import Spelling


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("3", "3.0", "number-format"),
        ("0", "0.0", "number-format"),
        ("86.840,00", "86840.00", "number-format"),
        ("21,5", "21.5", "number-format"),
        ("1e3", "1000", "number-format"),
        ("1.000", "1000", "revised"),
        ("00501", "501", "leading-zeros"),
        ("501", "00501", "gained-prefix"),
        ("1234567890123456789012", "1234567890123456789013", "other"),
        ("1234567890123456789012", "1.23457E+21", "digits-lost"),
        ("2.675", "2.68", "rounded"),
        ("2.675", "2.680", "rounded"),
        ("2.675", "2.69", "revised"),
        ("2.6", "2.61", "refined"),
        ("2.6", "2.66", "revised"),
        ("9/24/06", "1906-09-24", "date-format"),
        ("2024-01-02", "2024-01-02T00:00:00", "date-format"),
        ("2 Jan 2024", "2024-01-02", "date-format"),
        ("2024-01-02", "2024-02-01", "other"),
        ("01/02/2024", "02/01/2024", "other"),
        ("a  b", "a b", "whitespace"),
        ("Ash", "ASH", "case"),
        ("Zoë", "Zoe\u0308", "accents"),
        ("Léon", "LÃ©on", "damaged"),
        ("Léon", "L?on", "damaged"),
        ("LÃ©on", "Léon", "other"),
        ("Sao", "SÃO", "other"),
        ("", "x", "filled"),
        ("x", None, "cleared"),
        ("", None, "other"),
        ("12", "12 kg", "gained-suffix"),
    ],
)
def test_kind_of_change(old, new, kind):
    assert Spelling().fitted(((), ()), [(old, new)]).judge(old, new).name == kind


def test_the_column_decides_what_a_separator_means():
    assert (
        Spelling().fitted((["2.500,75"], []), [("1.000", "1000")]).judge("1.000", "1000").name
        == "number-format"
    )


def test_an_order_of_day_and_month_that_only_the_change_shows_is_disclosed():
    assert Spelling().fitted(((), ()), [("01/02/2024", "2024-01-02")]).assumed_order == "mdy"
    assert (
        Spelling().fitted((["01/30/2024"], ()), [("01/02/2024", "2024-01-02")]).assumed_order
        is None
    )
