"""The answer to a 404, and what is learned from it."""
