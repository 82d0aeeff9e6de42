"""Compare values that hold others: objects and lists, in a cell or in a document."""
