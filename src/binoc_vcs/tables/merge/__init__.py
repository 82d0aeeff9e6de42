"""The three-way merge of a table, whatever its format: which rows and cells the result has.

`planning.plan` decides, `checking.holds` checks what was written, and `rules.merge` writes.
"""
