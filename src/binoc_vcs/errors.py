"""The one expected failure."""


class BinocError(Exception):
    """Bad input, bad config or a refused request. The message names the cause and the remedy."""
