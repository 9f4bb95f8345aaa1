"""Queries for healing."""
