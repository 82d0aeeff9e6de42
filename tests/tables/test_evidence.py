"""What pairs two rows, and what is said of their cells, in tables that invite a wrong guess."""

import random
from datetime import date, timedelta
from itertools import product

import pytest
from support import compare, counts, node, summaries, to_csv

import binoc_vcs

PLACES = [(f"P{n:02}", f"Place {n}", f"R{n % 4}", f"I{n % 3}") for n in range(12)]


def story(before, after):
    return binoc_vcs.render(compare(to_csv(before), to_csv(after)))


def moved(before, after):
    table = counts(compare(to_csv(before), to_csv(after)))
    return table["rows_added"], table["rows_removed"], table["cells_changed"]


def amount(*cell):
    return random.Random(repr(cell)).randrange(100_000)


@pytest.mark.parametrize(
    ("header", "groups"),
    [
        (("code", "name", "region", "income"), PLACES),
        (("geo", "sex", "age"), list(product("ABC", "MF", ("young", "old")))),
    ],
)
def test_a_rolling_panel_is_rows_that_came_and_went(header, groups):
    def panel(years):
        rows = [(*group, year, amount(group, year)) for group in groups for year in years]
        return [(*header, "year", "value"), *rows]

    assert moved(panel(range(2015, 2020)), panel(range(2016, 2021))) == (12, 12, 0)


def test_payments_to_one_vendor_are_not_one_payment():
    dice = random.Random(1)
    rows = [
        (f"2024-01-{n // 12 + 1:02}", dice.choice("ABCDE"), dice.choice("xyz"), amount(n) / 100)
        for n in range(330)
    ]
    header = [("date", "vendor", "office", "paid")]
    assert moved(header + rows[:300], header + rows[30:]) == (30, 30, 0)


def test_unrelated_days_with_small_counts_get_no_cell_story():
    dice = random.Random(2)
    rows = [(date(2024, 1, 1) + timedelta(n), *dice.choices(range(3), k=3)) for n in range(60)]
    header = [("day", "a", "b", "c")]
    assert moved(header + rows[:30], header + rows[30:]) == (30, 30, 0)


@pytest.mark.parametrize("layout", ["%d/%m/%Y", "%m/%d/%y", "%d %b %Y"])
def test_a_respelled_date_is_still_the_key(layout):
    days = [date(2024, 1, 1) + timedelta(n) for n in range(40)]
    before = [("day", "n"), *((day, amount(day)) for day in days)]
    after = [("day", "n"), *((day.strftime(layout), amount(day) + 1) for day in days[1:])]
    assert moved(before, after) == (0, 1, 78)


def test_a_renamed_key_is_followed_into_a_revised_row():
    before = [
        (name, year, amount(name, year)) for _, name, *_ in PLACES for year in range(2001, 2007)
    ]
    after = [(name.replace("Place 3", "Elsewhere"), year, n) for name, year, n in before]
    after[18] = (*after[18][:2], -1)
    header = [("place", "year", "value")]
    assert moved(header + before, header + after) == (0, 0, 7)


@pytest.mark.parametrize(
    ("column", "edit", "said"),
    [
        ("price", lambda n, v: "10.00" if n < 2 else v, "price '9.99' → '10.00'"),
        ("section", lambda n, v: v + "0" * (n == 5), "section '5.25' → '5.250'"),
        ("price", lambda n, v: f"{float(v) * 100:.0f}", "was multiplied by 100 in all 12 rows"),
        ("price", lambda n, v: f"-{v}", "changed sign in all 12 rows"),
        (
            "price",
            lambda n, v: "<9" if 2 < n < 9 else v,
            "6 cells in 'price' changed from a number",
        ),
        (
            "price",
            lambda n, v: "n/a" if n < 2 else v,
            "'9.99' to 'n/a', in Place 0 (P00) and Place 1 (P01)",
        ),
        ("price", lambda n, v: f"{n}.5" if n < 11 else "9000", "shown):\n    - Place 11 (P11)"),
    ],
)
def test_numbers(column, edit, said):
    cells = ["9.99", "9.99", *(f"{n}.25" for n in range(2, 12))]
    before, after = (
        [("code", "name", column), *((*p[:2], v) for p, v in zip(PLACES, side, strict=True))]
        for side in (cells, [edit(n, v) for n, v in enumerate(cells)])
    )
    assert said in story(before, after)


def test_changed_rows_that_share_a_value_and_a_lost_century():
    rows = [(p[0], year, amount(p, year), "1930-03-01") for p in PLACES for year in (2020, 2021)]
    after = [(c, y, n + (y == 2021), day if y == 2020 else "3/1/30") for c, y, n, day in rows]
    header = [("code", "year", "n", "born")]
    text = story(header + rows, header + after)
    assert "in 12 rows, all with year '2021'" in text
    assert "without the century" in text


def test_months_in_the_header_roll_and_respelled_dates_are_renamed():
    def wide(names, bump=0):
        return [("code", *names), *((p[0], n, n + bump, n) for n, p in enumerate(PLACES))]

    rolled = wide(("Feb", "Mar", "Apr"))
    rolled[1] = (*rolled[1][:3], 99)
    assert "Column added: 'Apr'; column removed: 'Jan'" in story(
        wide(("Jan", "Feb", "Mar")), rolled
    )
    old, new = ("1/13/21", "1/14/21", "1/15/21"), ("2021-01-13", "2021-01-14", "2021-01-15")
    table = counts(compare(to_csv(wide(old)), to_csv(wide(new, 50))))
    assert table["columns_renamed"] == dict(zip(old, new, strict=True))


def test_a_header_of_two_rows():
    def sheet(a, b):
        rows = [(p[0], *(amount(p, y, s) for y in (a, b) for s in "mf")) for p in PLACES]
        return [("", a, "", b, ""), ("code", "men", "women", "men", "women"), *rows]

    table = counts(compare(to_csv(sheet(2020, 2021)), to_csv(sheet(2021, 2022))))
    assert (table["columns_added"], table["cells_changed"]) == (["2022 men", "2022 women"], 0)


def test_the_next_file_of_a_series_is_not_the_first_one_moved():
    def days(*numbers):
        header = [("code", "name", "region", "income", "day", "n")]
        return {
            f"{d}.csv": to_csv(header + [(*p, d, amount(p, d)) for p in PLACES]) for d in numbers
        }

    assert list(summaries(compare(days(1, 2), days(2, 3)))) == ["1.csv", "3.csv"]
    assert node(compare(days(1), days(3)), "3.csv").action == "move"


def test_numbers_that_changed_places_in_a_document_were_revised():
    changeset = compare({"d.json": '{"at": [4.5, 52]}'}, {"d.json": '{"at": [52, 4.5]}'})
    assert summaries(changeset) == {"d.json": "2 values changed"}


def test_a_split_with_an_edit_says_where_the_rows_are():
    header, rows = [("code", "name", "region", "income")], [*PLACES[:11], ("P11", "x", "R3", "I2")]
    parts = {f"{n}.csv": to_csv(header + rows[n::4]) for n in range(4)}
    text = binoc_vcs.render(compare({"all.csv": to_csv(header + PLACES)}, parts))
    assert (
        "all.csv was split into 0.csv, 1.csv, 2.csv and 3.csv (12 rows, with other changes)" in text
    )


def test_a_window_over_specimens_without_a_key_edits_none():
    dice = random.Random(3)
    rows = [
        (
            dice.choice("AB"),
            dice.choice("xyz"),
            *dice.choices(range(40), k=3),
            dice.choice("mf"),
            year,
        )
        for year in (2007, 2008, 2009)
        for _ in range(110)
    ]
    header = [("kind", "isle", "length", "depth", "mass", "sex", "year")]
    assert moved(header + rows[:220], header + rows[110:]) == (110, 110, 0)


def test_one_chance_pair_does_not_unseat_a_key_and_a_corrected_code_is_followed():
    dice = random.Random(4)
    before = [(p[1], p[0], year, dice.randrange(300)) for p in PLACES for year in range(1960, 2020)]
    after = [(name, code.replace("P03", "Q03"), year, n + 1) for name, code, year, n in before]
    header = [("name", "code", "year", "value")]
    assert counts(compare(to_csv(header + before), to_csv(header + after)))["key"]
    assert moved(header + before, header + after) == (0, 0, 780)


def test_duplicates_that_went_are_called_so_and_the_real_removal_leads():
    header = [("code", "name", "region", "income")]
    text = story(header + PLACES + PLACES[:8], header + PLACES[:11])
    assert "9 rows removed, 8 of them duplicates (20 → 11)" in text
    assert "Removed (5 of 9 shown):\n    - Place 11 (P11)" in text


def series(years, number="{:.2f}"):
    rows = [(year, number.format(amount(year) / 1000), number.format(year / 7)) for year in years]
    return to_csv([("year", "mean", "spread"), *rows])


def continental(text):
    return text.replace(",", ";").replace(".", ",")


def test_decimal_commas_hide_neither_a_move_nor_a_window():
    after = {"u.csv": continental(series(range(1995, 2015)))}
    table = counts(compare(series(range(1990, 2010)), after), "u.csv")
    assert (table["key"], table["rows_added"], table["rows_removed"]) == (["year"], 5, 5)


@pytest.mark.parametrize("title", ["Means, by year, in ppm\n", "Source:;here;and there\n\n"])
def test_a_title_of_any_width_is_no_header(title):
    before, after = (title + continental(series(range(1990, end))) for end in (2010, 2011))
    assert "Added: year 2010: mean" in binoc_vcs.render(compare(before, after))


def test_more_decimal_places_are_one_pattern_and_keep_a_rename():
    years = range(1990, 2010)
    changeset = compare(series(years, "{:.1f}"), series(years, "{:.3f}").replace("mean", "ppm"))
    assert counts(changeset)["columns_renamed"] == {"mean": "ppm"}
    assert "'ppm' and 'spread' gained decimal places" in binoc_vcs.render(changeset)


def test_a_table_that_kept_its_name_in_a_new_format_is_converted():
    after = {"t.json": '[{"code": "P00"}, {"code": "P01"}]'}
    changeset = compare(to_csv([("code", "name", "region", "income"), *PLACES[:2]]), after)
    assert counts(changeset, "t.json")["columns_removed"] == ["name", "region", "income"]


def test_a_forecast_that_moves_on_and_is_revised_keeps_its_key():
    before = [("year", "mean"), *((year, amount(year)) for year in range(2000, 2020))]
    after = [("year", "mean"), *((year, amount(year) + 1) for year in range(2014, 2034))]
    assert moved(before, after) == (14, 14, 6)


@pytest.mark.parametrize(("name", "renamed"), [("gifts_2", True), ("grants", False)])
def test_a_blank_column_is_renamed_only_if_its_name_shows_it(name, renamed):
    before, after = (f"id,{column}\n1,\n2,\n" for column in ("gifts", name))
    assert bool(counts(compare(before, after))["columns_renamed"]) == renamed


def test_a_row_that_is_edited_into_a_twin_is_no_reorder():
    def table(*prices):
        rows = [(f"K{n}", f"item {n}", n) for n in range(60)]
        return to_csv([("code", "name", "price"), *rows, *(("K99", "same", p) for p in prices)])

    assert not counts(compare(table(5, 6, 9), table(9, 8, 9)))["rows_reordered"]


def test_a_header_that_may_be_data_is_not_quoted_where_values_may_not_be(empty):
    people = ["Ann Oak,Alder", "Bo Elm,Brook", "Cy Fir,Cinder", "Di Yew,Dune"]
    config = "history: {values: never}\n"
    empty.commit({".binoc.yaml": config, "t.csv": "\n".join(people)})
    empty.commit({"t.csv": "\n".join(people).replace("Brook", "Ember").replace("Ann", "Anna")})
    stored = binoc_vcs.render(binoc_vcs.changelog(repo=empty.path), "json")
    assert "1 cell changed in the first row" in stored
    assert not [word for word in ("Ann", "Alder", "Brook") if word in stored]
