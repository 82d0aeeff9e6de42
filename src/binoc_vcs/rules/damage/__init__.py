"""Recognise the accidents that befall whole files: bad merges, failed downloads, truncation."""
