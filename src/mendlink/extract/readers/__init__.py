"""A reader for each document format."""
