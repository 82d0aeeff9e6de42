"""Decide which old column and row became which new one."""
