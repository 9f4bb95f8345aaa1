"""Ranking the pages, files or headings that a missing one may have become. No I/O."""
