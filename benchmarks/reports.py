"""Time the HTML report in Chromium: opening a page of 50,000 changed rows, and filtering it."""

import shutil
import sys

import generate
from timing import Timing, report, timed

ROWS = 50_000
RUNS = 3
# From the event to the frame that shows its result, in seconds.
ACT = """async ([selector, value]) => {
  const control = document.querySelector(selector), start = performance.now();
  control.value = value;
  for (const kind of ["input", "change"]) control.dispatchEvent(new Event(kind, {bubbles: true}));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return (performance.now() - start) / 1000;
}"""
# From the start of navigation until the page is drawn and has read its rows.
READY = """async () => {
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() / 1000;
}"""
FILTERS = (
    ("#find input", "e"),
    ("#find input", "4999"),
    ("#find input", "no such value"),
    ("#find input", ""),
    ("[name=action]", "add"),
    ("[name=action]", ""),
    ("[name=column]", "3"),
    ("[name=column]", ""),
    ("[name=pattern]", "letter case"),
)


def write_tables(folder):
    """Nine tenths of the changed rows are edited, in one of two ways, and the others are new."""
    [text] = generate.small_tables(1, ROWS)
    header, *rows = (line.split(",") for line in text.splitlines())
    header, kept = [*header, "place"], ROWS * 9 // 10
    old = [[*row, f"Café {n}"] for n, row in enumerate(rows)]
    new = [
        [*row[:3], row[3] + "1", *row[4:]] if n % 2 else [*row[:-1], row[-1].upper()]
        for n, row in enumerate(old)
    ]
    for name, table in (("old.csv", old[:kept]), ("new.csv", new)):
        lines = (",".join(row) + "\n" for row in (header, *table))
        (folder / name).write_text("".join(lines), "utf-8")
    return header[0]


def html(folder):
    if not shutil.which("chromium"):
        return print("skipped: chromium is not installed", file=sys.stderr)
    from playwright.sync_api import sync_playwright

    diff = "git-binoc-diff", "--no-index", "old.csv", "new.csv", "--key", write_tables(folder)
    writing = timed(folder, *diff, "--max-rows", str(ROWS), "-q", "-o", "page.html")
    report("Writing a page of 50,000 changed rows", writing, "Markdown", timed(folder, *diff))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        runs = [visit(browser, folder / "page.html") for _ in range(RUNS)]
    opening, *filters = (min(times) for times in zip(*runs, strict=True))
    report("Opening it in Chromium", Timing(opening, 0), "A limit", Timing(2, 0), 1)
    report("Its slowest search or filter", Timing(max(filters), 0), "A limit", Timing(0.2, 0), 1)
    return None


def visit(browser, path):
    page = browser.new_page()
    page.goto(path.as_uri())
    times = [page.evaluate(READY), *(page.evaluate(ACT, step) for step in FILTERS)]
    if not page.inner_text(".status output").startswith("22,500 rows selected"):
        sys.exit(f"wrong answer: {page.inner_text('.status output')}")
    page.close()
    return times


CASES = (html,)
