__version__ = "0.2.0"
"""Also the standard pack's version. Notes made under another are made again, if they can be."""
