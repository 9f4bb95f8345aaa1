"""A file a command; each defines `command`, and imports its work only when it runs."""
