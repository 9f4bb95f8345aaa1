"""Mending the entries of a CMS."""
