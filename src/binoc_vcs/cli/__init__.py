"""Arguments, output and the one error boundary. A file per command."""
