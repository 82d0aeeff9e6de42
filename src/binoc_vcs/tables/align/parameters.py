"""Every number that steers how rows are matched, with its reason.

Evidence is counted in bits: n bits multiply the odds that two rows are one entity by 2**n.
`benchmarks/pairing.py` measures what a change to any of these does.
"""

from binoc_vcs.tables.read.roles import Role

# The decision

THRESHOLD = 2.0
"""Rows pair at odds of four to one, as a false edit does more harm than a missed one."""
EDIT_ODDS = 3.0
"""The odds that a leftover row was edited and not replaced, before the tables show otherwise.

For rows that moved they are never fitted higher, or a table that drops one year and gains another
would fit as all edits.
"""
MAX_EDIT_ODDS = 12.0
"""The most that those odds are fitted to for rows in the same place."""
SETTLED = 0.05
"""Fitting ends early once no pair's probability moves by more than this."""
ROUNDS = 4
"""How often the weights are fitted to the pairs that they gave. Few pairs change after that."""
LEAST_MATCHED = 0.25
"""Without a key, tables that share fewer of their rows are told as unrelated."""
FEW_ROWS = 3
"""What happens to fewer rows than this says nothing of a table or its key."""

# What an edit does, before the tables at hand show otherwise

KEPT = {Role.IDENTIFIER: 0.9, Role.LABEL: 0.8, Role.PROSE: 0.7, Role.MEASUREMENT: 0.65}
"""The chance that an edit leaves a cell as it was. Ids and dates hardly ever change."""
STAYED = 0.9
"""The chance that an edited row keeps its place, at most: it may have been moved to be edited."""
PRIOR_PAIRS = 4.0
"""How many observed pairs those chances are worth."""
HEAVY_EDIT = 1 / 16
"""The chance of an edit that keeps half as many cells as usual, and of one that keeps only the key.

They keep a row that was thoroughly revised from paying for each cell anew.
"""
NEAR_SPELLING = 0.7
"""From this Indel similarity on, two texts may be spellings of one value."""
MISSPELT = 0.3
"""The chance that a changed text is a near spelling of the old one, and not another value."""
NOISE = 1e-6
"""Fractions that differ by no more than this share, about ten steps of a 32-bit float, are one."""

# Keys

MAX_KEY_FIELDS = 4
"""Enough for a panel by place, year, sex and age."""
UNIQUE = 0.95
"""The share of a side's distinct rows that a key must tell apart, which allows a few mistakes."""
UNIQUE_IF_SPOILT = 0.8
"""The same for the other side, since the change itself may have spoilt the key there."""
MANY_TWINS = 0.1
"""A table in which a greater share of rows repeat others on both sides has no key."""
KEY_BITS = 6.0
"""The most that agreeing on a key adds: about one value in 64 is ever reused for another row."""
REKEY_BITS = 7.0
"""The most that a changed key takes away. However large a table, a misspelt key gets corrected."""
DESIGNED = 10.0
"""Bits of surprise that show numbers to be unique by design. Hundreds of combinations are tried,
so it takes odds of a thousand to one.
"""
UNSTABLE = 0.05
"""The share of rows in which a key may change before a steadier one is preferred."""
KEY_COST = {Role.IDENTIFIER: 1.0, Role.LABEL: 2.0, Role.MEASUREMENT: 2.5, Role.PROSE: 5.0}
"""The key with the least sum is preferred: two ids are as good as a name, and prose is last."""

# The work that is spent. Raising these finds a few more pairs in large tables, more slowly.

SAMPLE_ROWS = 2000
"""The least number of rows of each side from which keys are proposed."""
SAMPLE_GROWTH = 10
"""Larger tables are sampled at this many times the square root of their rows.

Samples of two versions then have about a hundred rows in common, however those were shuffled.
"""
FREQUENCY_CELLS = 10_000
"""The cells of each side's sample whose values are counted."""
GLANCE_ROWS = 30
"""The rows of each side whose text is read to tell what a field is for."""
KEY_FIELDS_TRIED = 12
"""The fields that are tried in combination, which makes at most 793 keys."""
KEYS_TRIED = 6
"""The candidate keys that propose pairs. Verifying one takes a pass over both tables."""
MAX_FIELDS = 1000
"""Weighing fields against each other takes the square of their number, so any more count as one."""
MAX_NESTED_FIELDS = 64
"""The fields inside nested columns that are compared one by one."""
MANY_LEFTOVERS = 50_000
"""With more leftover rows than this on each side, a sample is tried before all are read."""
TRIAL_PAIRS = 10
"""If that sample has fewer pairs, under a tenth of the rows are edits, and only a key pairs any."""
ALL_PAIRS = 8_000_000
"""Up to this many cell comparisons, every leftover row is tried against every other."""
FIELD_GROUPS = 32
"""Beyond that, rows are tried if they agree on one of this many groups of fields."""
SHORTLIST = 3
"""The best candidates of each row that are scored in full."""
MAX_SPELLING_CHECKS = 20_000
"""The most candidate pairs whose texts are read again to look for near spellings."""

OUTLINE_SHIFT = 1 / 4
"""Two geometries cover the same ground if their bounds differ by less than this share of either."""
MAX_OUTLINES = 1000
"""Up to so many leftover geometries of a side are each tried against each of the other."""
