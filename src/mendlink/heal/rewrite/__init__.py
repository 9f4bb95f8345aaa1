"""Mending the links of a page as it is served."""
