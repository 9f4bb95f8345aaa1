"""Queries for the cache and the service."""
