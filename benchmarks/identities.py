"""Seeded pairs of tables in which the identity of every row is known.

A family is a function from a `random.Random` to a header and two versions of a table. A version
maps each entity to its row, in file order. The entity is never among the cells.
"""

from datetime import date, timedelta
from itertools import count

SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in ("a", "e", "i", "o", "u", "an", "el", "or")]
SIZES = (8, 20, 60, 150, 400)


def word(dice):
    return "".join(dice.choices(SYLLABLES, k=dice.randint(2, 4))).capitalize()


def phrase(dice, most):
    return " ".join(word(dice) for _ in range(dice.randint(2, most)))


def skewed(dice, values):
    return dice.choices(values, [1 / rank for rank in range(1, len(values) + 1)])[0]


def mistyped(dice, text):
    at = dice.randrange(len(text))
    return text[:at] + dice.choice(["", "x", "e" + text[at]]) + text[at + 1 :]


def revised(dice, make, *, churn=(0, 0.03, 0.1), edit=None, steady=(), in_place=False):
    """Two versions of the rows that `make` draws, with edits, removals and insertions.

    An edit draws one to three cells afresh, outside the `steady` columns. With `in_place`, each
    new row takes the line of one that went.
    """
    size, entities = dice.choice(SIZES), count()
    old = {next(entities): make() for _ in range(size)}
    leaving, editing = dice.choice(churn), dice.choice([0.03, 0.1, 0.3])

    def redrawn(row):
        columns = [n for n in range(len(row)) if n not in steady]
        chosen, other = dice.sample(columns, min(len(columns), skewed(dice, [1, 2, 3]))), make()
        return [other[n] if n in chosen else cell for n, cell in enumerate(row)]

    new = []
    for entity, row in old.items():
        if dice.random() >= leaving:
            new.append((entity, (edit or redrawn)(row) if dice.random() < editing else row))
        elif in_place:
            new.append((next(entities), make()))
    for _ in range(0 if in_place else round(size * dice.choice(churn))):
        place = dice.choice([len(new), dice.randint(0, len(new))])
        new.insert(place, (next(entities), make()))
    return old, dict(new)


def by_content(version):
    return dict(sorted(version.items(), key=lambda entry: list(map(str, entry[1]))))


def mixed(dice, version):
    return dict(dice.sample(list(version.items()), len(version)))


def specimens(dice):
    """A function that draws rows without a key: a few categories and a few measurements."""
    spans = [dice.choice([3, 5, 12, 40, 300]) for _ in range(dice.randint(4, 9))]

    def make():
        return [f"c{dice.randrange(n)}" if n < 20 else dice.randrange(n) / 10 + 1 for n in spans]

    return [f"field_{letter}" for letter in "abcdefghi"[: len(spans)]], make


def correlated_columns(dice):
    shops = [
        [word(dice), f"S{n:03}", f"Region {n % 4}", phrase(dice, 2), f"{dice.uniform(0, 90):.3f}"]
        for n in range(dice.choice([5, 15, 40]))
    ]
    goods = [[word(dice), f"Aisle {n % 3}"] for n in range(dice.choice([4, 12]))]

    def make():
        return [*dice.choice(shops), *dice.choice(goods), dice.randint(1, 9), price(dice)]

    header = ["shop", "till", "region", "manager", "lat", "good", "aisle", "units", "paid"]
    return header, *revised(dice, make, churn=(0.03, 0.1, 0.3), steady=range(7))


def price(dice):
    return f"{dice.lognormvariate(3, 1):.2f}"


def skewed_categories(dice):
    answers = [[word(dice) for _ in range(dice.choice([2, 4, 8, 30]))] for _ in range(8)]
    header = [f"question_{letter}" for letter in "abcdefgh"]
    return header, *revised(dice, lambda: [skewed(dice, values) for values in answers])


def small_counts(dice):
    """Surveys of a few plots each. The oldest go, new ones come, and some are recounted."""
    surveys = [f"{2000 + n // 4}-{word(dice).lower()}" for n in range(dice.choice([10, 30, 60]))]
    rows = {
        (survey, plot, layer): [survey, plot, layer, *(dice.randrange(most) for _ in range(4))]
        for survey in surveys
        for plot in range(1, dice.randint(2, 4))
        for layer, most in (("seedling", 3), ("canopy", dice.choice([4, 40])))
    }
    moved = dice.randint(1, len(surveys) // 3)
    old = {key: row for key, row in rows.items() if key[0] in surveys[:-moved]}
    new = {
        key: [*row[:-1], row[-1] + (dice.random() < 0.05)]
        for key, row in rows.items()
        if key[0] in surveys[moved:]
    }
    return ["survey", "plot", "layer", "oak", "ash", "elm", "fir"], old, new


def rolling_panel(dice):
    """Some places drop their first edition and gain a later one. Some figures are revised."""
    span, most, share = dice.randint(3, 8), dice.choice([5, 100, 10**5]), dice.choice([0.2, 1])
    old, new = {}, {}
    for n in range(dice.choice([6, 20, 60])):
        place, rolls = [word(dice), f"P{n:02}", f"Region {n % 4}"], dice.random() < share
        for edition in range(span + 1):
            row = [*place, 2010 + edition, dice.randrange(most), dice.randrange(most)]
            if edition < span:
                old[n, edition] = row
            if rolls <= edition < span + rolls:
                new[n, edition] = [*row[:-1], row[-1] + (dice.random() < 0.1)]
    if dice.random() < 0.5:
        old, new = (dict(sorted(side.items(), key=lambda e: e[0][::-1])) for side in (old, new))
    return ["place", "code", "region", "edition", "births", "moves"], old, new


def daily_series(dice):
    """The last days are revised, and new days arrive at zero, as they did before."""
    days, most, width = dice.choice([15, 40, 200]), dice.choice([4, 30, 400]), dice.randint(2, 4)
    later, dropped = dice.randint(1, 3), dice.choice([0, 0, 2])

    def row(day, last):
        figures = [0 if day == last else dice.randrange(most) for _ in range(width)]
        return [f"{date(2031, 3, 1) + timedelta(day):%m/%d/%Y}", *figures]

    old = {day: row(day, days - 1) for day in range(days)}
    settled = days - dice.randint(1, 7)
    new = {
        day: old[day] if day < settled else row(day, days + later - 1)
        for day in range(dropped, days + later)
    }
    return ["reported", *(f"count_{letter}" for letter in "abcd"[:width])], old, new


def renumbered_ids(dice):
    towns = [word(dice) for _ in range(dice.choice([3, 20]))]
    names = [word(dice) for _ in range(dice.choice([10, 5000]))]

    def make():
        return [dice.choice(names), dice.choice(towns), dice.randint(18, 90), price(dice)]

    old, new = (
        {entity: [number, *row] for number, (entity, row) in enumerate(side.items(), 1)}
        for side in revised(dice, make, churn=(0.03, 0.1), steady=[0])
    )
    return ["id", "name", "town", "age", "paid"], old, new


def directory(dice):
    """A function that draws the rows of a list of sites, which differ in little but their name."""
    kinds = [[word(dice).upper(), phrase(dice, 2)] for _ in range(dice.choice([3, 12]))]

    def make():
        added = skewed(dice, ["2011-03-02", "2014-04-15", "2020-01-09"])
        notes = phrase(dice, 4) if dice.random() < 0.2 else ""
        return [f"http://{word(dice).lower()}.example/", *skewed(dice, kinds), added, notes]

    return ["url", "kind", "description", "added", "notes"], make


def replaced_in_place(dice):
    header, make = directory(dice)
    return header, *revised(dice, make, churn=(0.03, 0.15), steady=[0], in_place=True)


def sorted_file(dice):
    header, make = dice.choice([directory, specimens])(dice)
    return header, *map(by_content, revised(dice, make, churn=(0.03, 0.1, 0.2), steady=[0]))


def shuffled_file(dice):
    header, make = specimens(dice)
    old, new = revised(dice, make)
    return header, old, mixed(dice, new)


def heavy_churn(dice):
    header, make = specimens(dice)
    return header, *revised(dice, make, churn=(0.4, 0.6, 1), in_place=dice.random() < 0.3)


def text_with_typos(dice):
    authors = [phrase(dice, 2) for _ in range(dice.choice([5, 50, 500]))]

    def make():
        return [phrase(dice, 4), dice.choice(authors), dice.randint(1950, 2020), word(dice)[0]]

    def retyped(row):
        chosen = dice.sample([0, 1], dice.randint(1, 2))
        return [mistyped(dice, cell) if n in chosen else cell for n, cell in enumerate(row)]

    old, new = revised(dice, make, edit=retyped)
    order = dice.choice([dict, by_content, lambda side: mixed(dice, side)])
    return ["title", "author", "printed", "shelf"], order(old), order(new)


FAMILIES = (
    correlated_columns,
    skewed_categories,
    small_counts,
    rolling_panel,
    daily_series,
    renumbered_ids,
    replaced_in_place,
    sorted_file,
    shuffled_file,
    heavy_churn,
    text_with_typos,
)
