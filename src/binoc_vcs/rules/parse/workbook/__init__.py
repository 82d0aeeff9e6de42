"""Excel and OpenDocument workbooks, a table per sheet.

Sheets are read cell by cell. calamine, the fast library for this, fills in the whole rectangle
around a stray cell, and gives no formulas, error cells or number formats.
"""
