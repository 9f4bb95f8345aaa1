"""Documents into the store."""
