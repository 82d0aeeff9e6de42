"""The HTML report in Chromium. The pages are made once, and all tests share one browser."""

import csv
import itertools
import os
import shutil
from dataclasses import replace

import pytest
from html_support import report, survey
from playwright.sync_api import sync_playwright
from support import EDITED, TREES, compare, extracted, sides, to_csv

import binoc_vcs

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")

HOSTILE = [
    "</script><script>broken()</script>",
    "<!--<script>",
    '"><img src=x onerror=broken()>',
    "{{ 7 * 7 }} &amp; \\ \u2028",
    "\u202egnp.exe",
    "=1+1",
    " @SUM(A1)",
    "-5.5",
    'a;"b",\nc',
]
PHONE = 390
NAMES = ".grid tbody th bdi:visible"
SITES = '[id="file:data/sites.csv"]'


def places(version):
    name, note = [("שלום", "x" * 300), ("עולם", "x" * 299 + "y")][version]
    rows = [
        ("AX", "Åland", name),
        ("TR", "Türkiye", note),
        ("PL", "Łódź", ("a  b", "a b")[version]),
    ]
    return to_csv([("code", "name", "note"), *rows])


def wide(version):
    rows = [[f"k{n}", *(f"v{n}c{c}" for c in range(30))] for n in range(3 + version)]
    rows[0][9:21] = [cell + "z" * version for cell in rows[0][9:21]]
    return to_csv([["key", *(f"column_{c}" for c in range(30))], *rows])


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    def files(version):
        return {
            "Makefile": f"all: {version}\n",
            "data/sites.csv": survey(200, range(0, 200, 2), 20, [1, 3])[version],
            "data/places.csv": places(version),
            "data/wide.csv": wide(version),
            **{f"copies/{name}.csv": (TREES, EDITED)[version] for name in "uvw"},
        }

    def page(*versions, **options):
        return report(tmp_path_factory.mktemp("sides"), *versions, **options)

    name = "<img src=x onerror=broken()>.csv" if os.name == "posix" else "t.csv"
    header = ("id", "<i>c</i>")
    before = to_csv([header, *((n, f"v{n}") for n in range(len(HOSTILE)))])
    return {
        "mixed": page(files(0), files(1)),
        "cut": page(*survey(200, range(200)), max_rows=20),
        "hostile": page({name: before}, {name: to_csv([header, *enumerate(HOSTILE)])}),
    }


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def tabs(browser):
    """A tab with scripts and one without. Opening a new one costs more than a test does."""
    return {scripts: browser.new_page(java_script_enabled=scripts) for scripts in (True, False)}


@pytest.fixture
def opened(tabs, pages, tmp_path):
    """Opens a page. It must raise no error, break no policy and ask for nothing."""
    faults, numbers = [], itertools.count()
    listeners = {
        "request": lambda r: r.url.startswith(tmp_path.as_uri()) or faults.append(r.url),
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
    }

    def open_page(name, fragment="", *, scripts=True, width=1280, color_scheme="light"):
        path, tab = tmp_path / f"{next(numbers)}.html", tabs[scripts]
        path.write_text(pages.get(name, name), "utf-8")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(media="screen", color_scheme=color_scheme)
        tab.goto(path.as_uri() + fragment)
        return tab

    for listener in listeners.items():
        tabs[True].on(*listener)
    yield open_page
    for listener in listeners.items():
        tabs[True].remove_listener(*listener)
    assert not faults


def find(page, text):
    page.fill("#find input", text)
    return page.locator(NAMES).all_inner_texts()


def overflowing(page, selector):
    """How many of the visible elements reach past the right edge of the page."""
    return page.locator(selector).evaluate_all(
        "all => all.filter(e => e.getBoundingClientRect().right > innerWidth + 1).length"
    )


def downloaded(page, within="body"):
    with page.expect_download() as download:
        page.locator(within).get_by_text("Download CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_search(opened):
    page = opened("mixed")
    assert find(page, "site 0198X ") == ["Site 0198x (id 198)"]
    assert page.locator(".hit:visible").all_inner_texts() == ["Site 0198x"]
    assert page.locator("#find output").inner_text() == "1 row in 1 of 5 entries."
    assert page.locator("nav a:visible").all_inner_texts() == ["sites.csv"]
    assert page.locator("#changes h2:visible").all_inner_texts() == ["Data"]
    assert find(page, "turkiye") + find(page, "LODZ") == ["Türkiye (TR)", "Łódź (PL)"]
    assert find(page, "v3c29") == ["k3"]
    assert find(page, "v0c29") == ["k0"]  # in a folded column
    assert page.locator(".hit:visible").all_inner_texts() == ["v0c29"]
    assert find(page, "copies/w.csv") == ["cedar (id 3)"]  # folded into a claim
    assert find(page, "(.*") == []
    assert page.locator("#find output").inner_text() == "Nothing found."
    find(page, "")
    assert (page.locator(".entry:visible").count(), page.locator(".hit:visible").count()) == (5, 0)
    page.select_option("#find select", "binoc.row-removal")
    assert page.locator(".entry:visible > summary b").all_inner_texts() == ["data/sites.csv"]

    page = opened("cut")
    assert find(page, "0199") == []
    assert "Only part of the changes to t.csv" in page.locator("#find output").inner_text()


def test_filtering_sorting_and_downloading(opened):
    page = opened("mixed")
    card, names = page.locator(SITES), page.locator(SITES).locator(NAMES)
    card.get_by_label("Kind of change").select_option("remove")
    assert names.all_inner_texts() == ["Site 0001x (id 1)", "Site 0003x (id 3)"]
    card.get_by_label("Kind of change").select_option("")
    card.get_by_label("Pattern").select_option("number revised")
    for _ in range(2):
        card.get_by_role("button", name="depth").click()
    header, *rows = downloaded(page, SITES)
    assert header == ["change", "row", "id", "name", "depth", "depth (before)", "zone"]
    depths = sorted((n * 7 % 101 + 1 for n in range(0, 200, 2)), reverse=True)
    assert [(int(row[4]), int(row[5]) + 1) for row in rows] == list(
        zip(depths, depths, strict=True)
    )
    card.get_by_text("Show more").click()
    assert names.all_inner_texts() == [row[1] for row in rows]

    card = page.locator('[id="file:data/wide.csv"]')
    assert card.locator("thead th").count() == 1 + 12
    card.get_by_label("Changed column").select_option("20")
    assert card.locator("td ins").all_inner_texts() == ["v0c19z"]
    card.get_by_label("Changed column").select_option("")
    card.get_by_label("more columns").check()
    assert card.locator("tr.add td").all_inner_texts()[1:] == [f"v3c{n}" for n in range(30)]
    corner = card.locator("tbody th").first
    left = corner.bounding_box()["x"]
    card.locator(".scroll").evaluate("scroller => scroller.scrollLeft = 900")
    assert corner.bounding_box()["x"] == left


def test_rows_that_only_gained_a_column_can_be_found_and_do_not_bury_the_edits(opened, tmp_path):
    wider = "".join(f"{line},note{n}\n" for n, line in enumerate(EDITED.splitlines()))
    page = opened(report(tmp_path, TREES, wider))
    assert find(page, "note5") + find(page, "") == ["fir (id 5)", "cedar (id 3)"]
    page.get_by_label("Kind of change").select_option("identical")
    assert page.locator("td.add").all_inner_texts() == ["note1", "note2", "note4", "note5"]


def test_a_link_in_a_notebook_stays_in_the_report(opened):
    page = opened(compare(TREES, "")._repr_html_())
    frame = page.frames[1]
    frame.locator(".alarms a").click()
    assert (frame.url, frame.locator(".entry:visible").count()) == ("about:srcdoc", 1)


def test_after_back_the_controls_say_what_is_shown(opened, tmp_path):
    page = opened("mixed")
    find(page, "turkiye")
    (tmp_path / "other.html").write_text("other")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    assert page.locator(".entry:visible").count() == (1 if page.input_value("#find input") else 5)


def test_links_survive_new_commits_and_a_commit_can_be_found(opened, repo):
    def changelog():
        return binoc_vcs.render(binoc_vcs.changelog(repo=repo.path), "html", repo=repo.path)

    link = opened(changelog()).locator(".entry > .permalink").first.get_attribute("href")
    repo.commit({"a 1%.csv": TREES, "data/t.csv": TREES}, message="Undo")
    page = opened(changelog(), link)
    assert "Measure the cedar" in page.locator("section:has(.entry:target) h2").inner_text()
    for words in (repo.git("rev-parse", "v2").strip(), "measure the"):
        assert find(page, words) == ["cedar (id 3)"]
        assert page.locator("section:visible").count() == 1
    assert page.locator(".timeline:visible").count() == 0

    page = opened("mixed", "#file:copies/w.csv")
    assert page.locator(":target").locator(NAMES).all_inner_texts() == ["cedar (id 3)"]


def test_a_phone_shows_both_values_and_keeps_the_arrow_straight(opened):
    page = opened("mixed", width=PHONE, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE
    assert overflowing(page, "ins:visible, del:visible, svg:visible") == 0
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(15, 19, 24)"
    old, new = (page.locator(f"td :text-is('{word}')").bounding_box() for word in ("שלום", "עולם"))
    assert old["x"] < new["x"]
    spaced = page.locator("tr", has_text="Łódź").locator("del, ins")
    assert spaced.all_inner_texts() == ["a  b", "a b"]

    changeset = compare(TREES, EDITED)
    root = replace(changeset.root.children[0], summary="from 'שלום' → 'עולם'")
    page = opened(binoc_vcs.render(replace(changeset, root=root), "html"))
    old, new = (value.bounding_box() for value in page.locator(".summary bdi").all())
    assert old["x"] < new["x"]


def test_paper_gets_every_row_and_cuts_nothing(opened):
    page = opened("mixed", width=680)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.locator(SITES).locator(NAMES).count() == 122
    assert overflowing(page, "td:visible, th:visible, ins:visible") == 0
    clipped = "all => all.filter(e => e.scrollHeight > e.clientHeight + 1).length"
    assert page.locator(".scroll").evaluate_all(clipped) == 0
    assert page.locator("input:visible, select:visible").count() == 0


def test_the_keyboard_reaches_the_changes_at_once(opened):
    page = opened("mixed")
    for key in ("Tab", "Tab", "Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.matches('.entry > summary')")
    page.keyboard.type("/aland")
    assert page.locator(NAMES).all_inner_texts() == ["Åland (AX)"]


def test_without_scripts_the_first_rows_show_as_the_script_draws_them(opened):
    def rows(page):
        return page.locator(".grid tbody tr:nth-child(-n+10)").evaluate_all(
            "all => all.map(row => row.outerHTML)"
        )

    plain = opened("mixed", scripts=False)
    assert plain.locator(SITES).locator(NAMES).count() == 30
    assert plain.locator("form:visible, button:visible").count() == 0
    page = opened("mixed")
    page.locator(".tools").evaluate_all("all => all.map(f => f.dispatchEvent(new Event('change')))")
    assert rows(page) == rows(plain)


def test_hostile_values_stay_text_and_download_as_extract_gives_them(opened, tmp_path):
    page = opened("hostile")
    for text in ("", "<"):
        find(page, text)
        assert page.locator("img, i, script:not([type])").count() == 0
    assert page.locator("td ins").first.inner_text() == HOSTILE[0]
    assert "default-src 'none'" in page.locator("meta[http-equiv]").get_attribute("content")
    find(page, "")
    assert "\\u202egnp.exe" in page.locator("td ins").all_inner_texts()
    table = to_csv([("id", "c"), *enumerate(HOSTILE)])
    added = binoc_vcs.diff(*sides(tmp_path, {"x": ""}, {"x": "", "t.csv": table}), no_index=True)
    safe = extracted(added, "t.csv", "rows_added", spreadsheet_safe=True)[1:]
    assert [row[2:4] for row in downloaded(page)[1:]] == safe
