"""Jekyll, and what GitHub Pages adds to it."""
