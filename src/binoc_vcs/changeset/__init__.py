"""The stored contract: nodes, logical paths and their JSON."""
