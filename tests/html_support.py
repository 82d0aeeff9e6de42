"""Read what an HTML report holds, without a browser."""

import html
import json
import re

from support import sides

import binoc_vcs


def report(folder, before, after, config=None, **options):
    """The page for two sets of files, or for two versions of t.csv."""
    changeset = binoc_vcs.diff(*sides(folder, before, after, config), no_index=True)
    return binoc_vcs.render(changeset, "html", **options)


def grids(page):
    found = re.findall(r'<script type="application/json">(.*?)</script>', page, re.DOTALL)
    return list(map(json.loads, found))


def text(page):
    body = re.sub(r"<(script|style).*?</\1>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", body.replace("</li>", " | "))).split())


def commands(page):
    blocks = re.findall(r"<pre>(.*?)</pre>", page, re.DOTALL)
    return [line for block in blocks for line in html.unescape(block).splitlines()]


def survey(rows, edited=(), added=0, removed=()):
    """Two versions of a table with an id, a name and two numbers."""

    def table(numbers, raised):
        lines = (f"{n},Site {n:04}x,{n * 7 % 101 + (n in raised)},{n % 13}\n" for n in numbers)
        return "id,name,depth,zone\n" + "".join(lines)

    kept = (n for n in range(rows + added) if n not in removed)
    return table(range(rows), ()), table(kept, set(edited))
