"""MkDocs, with Material and the usual plugins."""
