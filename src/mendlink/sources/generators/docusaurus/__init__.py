"""Docusaurus 2 and 3."""
