"""Signs that a folder or a document is the source of some build."""
