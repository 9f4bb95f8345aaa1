"""Reports as text, with one file for each format."""
