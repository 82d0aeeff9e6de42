"""Decide whether a change may pass: for `check`, the hooks and `release`."""
