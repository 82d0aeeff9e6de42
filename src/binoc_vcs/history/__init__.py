"""What is kept about past changes: notes and the changelog file."""
