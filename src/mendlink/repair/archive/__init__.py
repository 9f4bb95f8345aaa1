"""Asking a web archive."""
