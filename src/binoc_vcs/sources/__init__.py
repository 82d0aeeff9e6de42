"""Snapshots: plain files, git trees, the index and the working tree, with DVC and LFS data."""
