"""Table comparison: columns, row identity, patterns and health.

Every judgement works on arrays of 64-bit hashes and on small samples, so it is written once for
all sizes. Only `Cells`, a batch of rows, has a small and a large implementation.
"""
