"""A seed URL to documents and results."""
