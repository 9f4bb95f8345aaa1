"""All that is particular to WordPress."""
