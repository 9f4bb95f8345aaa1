"""Mending: what a dead link should become, and the exact edit that makes it so."""
