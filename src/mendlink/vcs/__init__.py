"""git: checkouts, old trees, renames and the dates of links."""
