"""The places where git, DVC and test runners call in: hooks, drivers, tools and vectors."""
