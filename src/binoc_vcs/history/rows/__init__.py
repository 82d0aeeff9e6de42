"""The history of one table's rows and cells, for `log` and `blame`."""
