"""Sphinx, with reStructuredText and MyST."""
