"""Secrets that the service must be able to read back, encrypted with a key that is not in the database."""
