"""Bytes to occurrences and anchors; a file a format; no I/O."""
