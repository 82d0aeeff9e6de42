"""Explain one pair."""
