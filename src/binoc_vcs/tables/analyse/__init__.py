"""Find the counts, patterns and alarms in what changed. Nothing here uses words."""
