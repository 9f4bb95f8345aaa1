"""Changing a link in a document, and no other byte."""
