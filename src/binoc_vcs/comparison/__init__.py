"""The repository, the request for a comparison, and what runs and renders it."""
