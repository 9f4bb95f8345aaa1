"""A site's redirect rules."""
