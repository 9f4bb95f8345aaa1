"""Antora."""
